// The module reports its long work here, on the worker's thread.

/** How far a limited-use key's work has come. */
export interface Progress {
  work: "key" | "signature";
  /** From 0 to 1. */
  fraction: number;
}

/** For the calls that take long with a limited-use set. */
export interface LongWork {
  onProgress?: (progress: Progress) => void;
  /** Stops the work, and the call rejects with the signal's reason. */
  signal?: AbortSignal;
}

let listener: ((progress: Progress) => void) | undefined;

export function listen(chosen: (progress: Progress) => void): void {
  listener = chosen;
}

export function reportProgress(work: Progress["work"], fraction: number): void {
  listener?.({ work, fraction });
}
