// Loads the module on first use, and carries calls to the vault in its worker.

import { SphincsError } from "./errors.js";
import type { LongWork } from "./progress.js";
import { type Operations, type Outcome, type Reply, type Request, buffersOf } from "./vault.js";
import instantiate from "./wasm/sphincs.js";

export interface VaultWorker {
  post(request: Request, transfer: ArrayBuffer[]): void;
  /** Says whether replies are awaited, so that an idle worker lets a program end. */
  setBusy(isBusy: boolean): void;
  terminate(): void;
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

/** A vault for one slow key, which then holds up no other key and can be stopped alone. */
export async function openPrivateVault(): Promise<Vault> {
  return new Vault(await load(), true);
}

interface Waiting extends LongWork {
  resolve(outcome: Outcome): void;
}

export class Vault {
  failure: SphincsError | undefined;
  readonly #waiting: Waiting[] = [];
  readonly #worker: VaultWorker;

  constructor(
    module: WebAssembly.Module,
    readonly isPrivate = false,
  ) {
    this.#worker = platform.spawn(
      (reply) => this.#receive(reply),
      (cause) => this.#fail(new SphincsError("runtime", `the signing worker failed: ${cause}`)),
    );
    this.#worker.post({ module }, []);
  }

  async call<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    return this.watch({}, name, ...args);
  }

  async watch<Name extends keyof Operations>(
    { onProgress, signal }: LongWork,
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    signal?.throwIfAborted();
    if (this.failure) throw this.failure;
    this.#worker.post({ name, args }, buffersOf(args));
    this.#worker.setBusy(true);
    const stop = (): void => this.close();
    signal?.addEventListener("abort", stop);
    const outcome = await new Promise<Outcome>((resolve) =>
      this.#waiting.push({ resolve, onProgress }),
    );
    signal?.removeEventListener("abort", stop);
    if (!("kind" in outcome)) return outcome.value as ReturnType<Operations[Name]>;
    signal?.throwIfAborted();
    throw new SphincsError(outcome.kind, outcome.message);
  }

  /** Ends a private vault's worker at once, and its key with it. */
  close(): void {
    if (!this.isPrivate) return;
    this.#fail(new SphincsError("input", "the key has been wiped"));
    this.#worker.terminate();
  }

  #fail(cause: SphincsError): void {
    this.failure ??= cause;
    while (this.#waiting.length > 0) this.#receive(this.failure);
  }

  #receive(reply: Reply): void {
    if ("progress" in reply) return this.#waiting[0]?.onProgress?.(reply.progress);
    this.#waiting.shift()?.resolve(reply);
    this.#worker.setBusy(this.#waiting.length > 0);
  }
}
