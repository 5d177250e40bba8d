// Loads the module on first use, and carries calls to the vault in its worker.

import { SphincsError } from "./errors.js";
import { type Operations, type Reply, type Request, buffersOf } from "./vault.js";
import instantiate from "./wasm/sphincs.js";

export interface VaultWorker {
  post(request: Request, transfer: ArrayBuffer[]): void;
  /** Says whether replies are awaited, so that an idle worker lets a program end. */
  setBusy(isBusy: boolean): void;
}

/** What differs between Node and browsers. */
export interface Platform {
  read(): Promise<BufferSource>;
  spawn(onReply: (reply: Reply) => void, onFailure: (cause: string) => void): VaultWorker;
}

let platform: Platform;
let loading: Promise<WebAssembly.Module> | undefined;
let vault: Vault | undefined;

export function setPlatform(chosen: Platform): void {
  platform = chosen;
}

/** Makes the module's functions callable on this thread. After a failure it tries again. */
export function load(): Promise<WebAssembly.Module> {
  return (loading ??= compile().catch((cause: unknown) => {
    loading = undefined;
    const message = `cannot load the WebAssembly module: ${String(cause)}`;
    throw new SphincsError("runtime", message, { cause });
  }));
}

async function compile(): Promise<WebAssembly.Module> {
  const module = await WebAssembly.compile(await platform.read());
  await instantiate({ module_or_path: module });
  return module;
}

/** The vault for new keys. A key keeps its own, as its id means nothing in another. */
export async function openVault(): Promise<Vault> {
  const module = await load();
  if (!vault || vault.failure) vault = new Vault(module);
  return vault;
}

export class Vault {
  failure: SphincsError | undefined;
  readonly #waiting: ((reply: Reply) => void)[] = [];
  readonly #worker: VaultWorker;

  constructor(module: WebAssembly.Module) {
    this.#worker = platform.spawn(
      (reply) => this.#receive(reply),
      (cause) => {
        this.failure ??= new SphincsError("runtime", `the signing worker failed: ${cause}`);
        while (this.#waiting.length > 0) this.#receive(this.failure);
      },
    );
    this.#worker.post({ module }, []);
  }

  async call<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    if (this.failure) throw this.failure;
    this.#worker.post({ name, args }, buffersOf(args));
    this.#worker.setBusy(true);
    const reply = await new Promise<Reply>((resolve) => this.#waiting.push(resolve));
    if ("kind" in reply) throw new SphincsError(reply.kind, reply.message);
    return reply.value as ReturnType<Operations[Name]>;
  }

  #receive(reply: Reply): void {
    this.#waiting.shift()?.(reply);
    this.#worker.setBusy(this.#waiting.length > 0);
  }
}
