// The globals that a script gets, built on two functions of the host's.

/**
 * @typedef {{text: string, data?: unknown, code?: string, message?: string}} Reply
 * @param {(number: number, name: string, args: string) => void} send
 * @param {(service: string, args: string) => string} serve
 * @param {string} code
 */
function start(send, serve, code) {
  const { parse, stringify } = JSON;
  /** @type {Map<number, (reply: Reply) => void>} */
  const pending = new Map();
  let calls = 0;

  /** @type {(name: string) => (...args: unknown[]) => any} */
  const service =
    (name) =>
    (...args) => {
      const { Ok, Err } = parse(serve(name, stringify(args)));
      if (Err !== undefined) throw new Error(Err);
      return Ok;
    };
  /** @type {(value: unknown) => string} */
  const show = (value) =>
    (typeof value === "string" || value instanceof Error
      ? `${value}`
      : (stringify(value) ?? "")
    ).toWellFormed();
  /** @type {(name: string, args?: object) => Promise<Reply>} */
  const call = (name, args = {}) =>
    new Promise((resolve, reject) => {
      send(calls + 1, `${name}`, stringify(args));
      pending.set(++calls, (reply) =>
        reply.code
          ? reject(
              Object.assign(new Error(`${reply.code}: ${reply.message}`), { code: reply.code }),
            )
          : resolve(reply),
      );
    });
  /** @type {(...values: unknown[]) => void} */
  const log = (...values) => service("log")(values.map(show).join(" "));

  const state = service("load")();
  const saved = stringify(state);
  const globals = {
    tools: {
      /** @type {(name: string, args?: object) => Promise<string>} */
      call: async (name, args) => (await call(name, args)).text,
      /** @type {(name: string, args?: object) => Promise<unknown>} */
      json: (name, args) => call(name, args).then(({ data, text }) => data ?? parse(text)),
    },
    catalog: { list: service("tools"), describe: service("describe") },
    parallel: {
      /** @type {(items: Iterable<unknown>, work: (item: unknown, index: number) => unknown) => Promise<unknown[]>} */
      map: (items, work) => Promise.all(Array.from(items, work)),
    },
    scratch: Object.fromEntries(
      ["list", "read", "write", "remove"].map((name) => [name, service(name)]),
    ),
    console: { log, info: log, warn: log, error: log },
  };
  Object.assign(globalThis, globals, { state });

  async function run() {
    try {
      const text = show(await run.constructor(code)());
      const kept = stringify(Reflect.get(globalThis, "state") ?? {});
      if (kept !== saved) service("save")(kept);
      return { text, failed: false };
    } catch (error) {
      // The engine puts two lines of its own before the code.
      const line = error instanceof Error && /<input>:(\d+)/.exec(error.stack ?? "")?.[1];
      return {
        text: show(error ?? "out of memory") + (line ? ` (line ${Number(line) - 2})` : ""),
        failed: true,
      };
    }
  }
  return {
    done: run(),
    waiting: () => pending.size > 0,
    /** @type {(number: number, reply: string) => void} */
    settle(number, reply) {
      pending.get(number)?.(parse(reply));
      pending.delete(number);
    },
  };
}
