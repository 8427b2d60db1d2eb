import { Notifications } from "@mantine/notifications";
import { lazy, Suspense, useMemo } from "react";
import { Navigate, Route, Routes } from "react-router";
import { Provider } from "urql";
import { newClient } from "./api/client";
import { isLeaving, token } from "./api/session";
import { useViewer, ViewerContext } from "./api/viewer";
import { Charts } from "./charts/Charts";
import { ChartView } from "./charts/ChartView";
import { Diagrams } from "./diagrams/Diagrams";
import { DiagramView } from "./diagrams/DiagramView";
import { Documents } from "./documents/Documents";
import { Empty, Loading } from "./parts/states";
import { BesidesText } from "./reader/BesidesText";
import { Claims } from "./reader/Claims";
import { Corrections } from "./reader/Corrections";
import { DocumentView } from "./reader/DocumentView";
import { Figures } from "./reader/Figures";
import { PatentRecord } from "./reader/PatentRecord";
import { Reader } from "./reader/Reader";
import { Queue } from "./review/Queue";
import { Search } from "./search/Search";
import { AccessLog } from "./shell/AccessLog";
import { Corpora } from "./shell/Corpora";
import { Models } from "./shell/Models";
import { Shell } from "./shell/Shell";
import { SignIn } from "./shell/SignIn";

const Explorer = lazy(() => import("./shell/Explorer"));
const Graph = lazy(() => import("./graph/Graph"));
const Lineage = lazy(() => import("./lineage/Lineage"));

export function App() {
  const secret = token.useValue();
  const client = useMemo(() => (secret ? newClient() : null), [secret]);
  if (isLeaving.useValue()) return null;
  if (!client) return <SignIn />;
  return (
    <Provider value={client}>
      <Notifications position="bottom-left" />
      <Views />
    </Provider>
  );
}

function Views() {
  return (
    <ViewerContext value={useViewer()}>
      <Suspense fallback={<Loading />}>
        <Routes>
          <Route index element={<Corpora />} />
          <Route path="access" element={<AccessLog />} />
          <Route path="c/:corpus" element={<Shell />}>
            <Route index element={<Navigate to="documents" replace />} />
            <Route path="documents" element={<Documents />} />
            <Route path="documents/:id" element={<DocumentView />}>
              <Route index element={<Reader />} />
              <Route path="figures" element={<Figures />} />
              <Route path="claims" element={<Claims />} />
              <Route path="record" element={<PatentRecord />} />
              <Route path="corrections" element={<Corrections />} />
              <Route path="besides" element={<BesidesText />} />
              <Route path="graph" element={<Graph />} />
            </Route>
            <Route path="review/:id?" element={<Queue />} />
            <Route path="diagrams" element={<Diagrams />} />
            <Route path="diagrams/:id" element={<DiagramView />} />
            <Route path="search" element={<Search />} />
            <Route path="charts" element={<Charts />} />
            <Route path="charts/:id" element={<ChartView />} />
            <Route path="lineage/:id" element={<Lineage />} />
            <Route path="models" element={<Models />} />
            <Route path="api" element={<Explorer />} />
            <Route path="*" element={<Empty title="There is no such page" />} />
          </Route>
        </Routes>
      </Suspense>
    </ViewerContext>
  );
}
