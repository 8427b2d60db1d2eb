import { createContext, use } from "react";
import { useSearchParams } from "react-router";
import type { AccessRole } from "./gql/graphql";

const ROLES: AccessRole[] = ["VIEWER", "REVIEWER", "MANAGER", "ADMIN"];

export const CorpusContext = createContext({ name: "default", role: "VIEWER" as AccessRole });

export const pathOf = (corpus: string) => `/c/${encodeURIComponent(corpus)}`;

/** Return the open corpus's name, `may` to test the user's role in it, and `to` to build paths within it. */
export function useCorpus() {
  const { name, role } = use(CorpusContext);
  return {
    corpus: name,
    may: (least: AccessRole) => ROLES.indexOf(role) >= ROLES.indexOf(least),
    to: (...parts: string[]) => [pathOf(name), ...parts].join("/"),
  };
}

/** Keep a piece of state in the URL's query string, so that every view can be linked to. */
export function useParam(name: string) {
  const [params, setParams] = useSearchParams();
  const set = (value: string | null) => {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? "", set] as const;
}
