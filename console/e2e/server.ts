import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ADMIN = "the-admin-token";

/** A real `leadline serve`, from the PATH, on a store of its own. */
export class Server {
  url = "";
  readonly folder = mkdtempSync(join(tmpdir(), "leadline-console-"));
  private process?: ChildProcess;
  private options = {
    cwd: this.folder,
    env: {
      ...process.env,
      LEADLINE_ADMIN_TOKEN: ADMIN,
      LEADLINE_PARSER_MODEL: process.env.LEADLINE_TEST_PARSER_MODEL,
    },
  };

  /** On the port that it had before, if it has run before. */
  async start(adminToken = ADMIN) {
    this.options.env.LEADLINE_ADMIN_TOKEN = adminToken;
    const port = this.url ? new URL(this.url).port : "0";
    const child = spawn("leadline", ["serve", "--port", port], {
      ...this.options,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = child;
    this.url = await new Promise((resolve, reject) => {
      child.stdout.on("data", (line) => {
        const address = String(line).match(/http:[^ ]*(?=\/graphql)/);
        if (address) resolve(address[0]);
      });
      child.on("exit", (status) => reject(new Error(`leadline serve ended with ${status}`)));
    });
  }

  async stop() {
    if (this.process?.kill()) await once(this.process, "exit");
  }

  /** Stops the server, and deletes its store. */
  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  run(...words: string[]) {
    return execFileSync("leadline", words, { ...this.options, stdio: "pipe" }).toString();
  }

  async ask(query: string) {
    const response = await fetch(`${this.url}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${ADMIN}`, "content-type": "application/json" },
      body: JSON.stringify({ query }),
    });
    return (await response.json()).data;
  }
}
