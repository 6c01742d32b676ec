// An editor on the official library. It starts the agent that its arguments name, works through one
// session in the current folder, loads it again, and prints what it saw as one line of JSON.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, Writable } from "node:stream";

import { PROTOCOL_VERSION, client, methods, ndJsonStream } from "@agentclientprotocol/sdk";

/** What an editor would have drawn. */
class View {
  asked = "";
  said = "";
  thought = "";
  /** @type {string[]} */
  plan = [];
  /** @type {string[]} */
  written = [];
  /** @type {Map<string, string>} */
  calls = new Map();

  /** @param {import("@agentclientprotocol/sdk").SessionUpdate} update */
  apply(update) {
    switch (update.sessionUpdate) {
      case "user_message_chunk":
        this.asked += textOf(update.content);
        break;
      case "agent_message_chunk":
        this.said += textOf(update.content);
        break;
      case "agent_thought_chunk":
        this.thought += textOf(update.content);
        break;
      case "plan":
        this.plan = update.entries.map((entry) => entry.content);
        break;
      case "tool_call":
      case "tool_call_update":
        if (update.status) this.calls.set(update.toolCallId, update.status);
        for (const content of update.status === "completed" ? (update.content ?? []) : []) {
          if (content.type === "diff") this.written.push(content.newText);
        }
        break;
    }
  }

  toJSON() {
    const { calls, ...rest } = this;
    return { ...rest, statuses: [...calls.values()] };
  }
}

/** @param {import("@agentclientprotocol/sdk").ContentBlock} block */
function textOf(block) {
  return block.type === "text" ? block.text : "";
}

const [command, ...args] = process.argv.slice(2);
if (!command) throw new Error("name the agent's command");
const agent = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
const exited = once(agent, "exit");
const stream = ndJsonStream(
  Writable.toWeb(agent.stdin),
  /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(agent.stdout)),
);

const [live, loaded] = [new View(), new View()];
let view = live;
const updates = new EventTarget();

const report = await client({ name: "interop" })
  .onNotification(methods.client.session.update, ({ params: { update } }) => {
    view.apply(update);
    updates.dispatchEvent(new Event(update.sessionUpdate));
  })
  .onRequest(methods.client.session.requestPermission, ({ params: { options } }) => {
    const allow = options.find((option) => option.kind === "allow_once");
    return {
      outcome: allow ? { outcome: "selected", optionId: allow.optionId } : { outcome: "cancelled" },
    };
  })
  .onRequest(methods.client.elicitation.create, () => ({
    action: "accept",
    content: { q01_choice: "Spanish" },
  }))
  .connectWith(stream, async (peer) => {
    const { session } = methods.agent;
    await peer.request(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: { elicitation: { form: {} } },
    });
    /** @type {import("@agentclientprotocol/sdk").NewSessionRequest} */
    const place = { cwd: process.cwd(), mcpServers: [] };
    const { sessionId } = await peer.request(session.new, place);
    /** @param {string} text */
    const prompt = (text) =>
      peer.request(session.prompt, { sessionId, prompt: [{ type: "text", text }] });

    const first = await prompt("Write a greeting");
    await peer.request(session.setMode, { sessionId, modeId: "read-only" });
    const begun = once(updates, "agent_message_chunk");
    const second = prompt("Go on for ever");
    await begun;
    await peer.notify(session.cancel, { sessionId });
    const stopReasons = [first.stopReason, (await second).stopReason];

    await peer.request(session.close, { sessionId });
    view = loaded;
    await peer.request(session.load, { sessionId, ...place });
    const { sessions } = await peer.request(session.list, { cwd: place.cwd });
    return { stopReasons, listed: sessions.map(({ title }) => title), live, loaded };
  });

agent.stdin.end();
const [code] = await exited;
console.log(JSON.stringify(report));
process.exitCode = code ?? 1;
