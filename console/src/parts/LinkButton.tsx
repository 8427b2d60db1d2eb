import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { useCorpus } from "../corpus";

export function LinkButton({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Button component={Link} to={to} size="xs" variant="default">
      {children}
    </Button>
  );
}

export function HistoryButton({ id }: { id: string }) {
  return <LinkButton to={useCorpus().to("lineage", id)}>History</LinkButton>;
}
