import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = "http://127.0.0.1:8000";

export default defineConfig({
  plugins: [react()],
  // A font that was inlined as a data URL would break the Content-Security-Policy.
  build: {
    // A library's notes to a compiler that is not used here.
    rolldownOptions: {
      onLog: (level, log, usual) => {
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") usual(level, log);
      },
    },

    outDir: "../api/static/console",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
  },
  server: { proxy: { "/graphql": { target: server, ws: true }, "/upload": server, "/files": server } },
});
