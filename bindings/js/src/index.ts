export { SphincsError, type ErrorKind } from "./errors.js";
export { PublicKey, SecretKey, generatePhrase, limitedUseSets, parameterSets } from "./keys.js";
export { verifyMessage } from "./messages.js";
export {
  readMultisigFile,
  type CodeOptions,
  type MultisigOptions,
  type NervosOptions,
  type SignerOptions,
} from "./options.js";
export type { LongWork, Progress } from "./progress.js";
export { SphincsSigner } from "./signer.js";
