export { SphincsError, UnsettledError, type ErrorKind, type Refusal } from "./errors.js";
export type { Intent } from "./intent.js";
export { PublicKey, SecretKey, generatePhrase, limitedUseSets, parameterSets } from "./keys.js";
export { verifyMessage } from "./messages.js";
export {
  readMultisigFile,
  type CodeOptions,
  type MultisigOptions,
  type NervosOptions,
  type SignerOptions,
} from "./options.js";
export { readPayee } from "./payees.js";
export type { LongWork, Progress } from "./progress.js";
export type { Review, ReviewedAddress, ReviewedCell, ReviewedToken } from "./review.js";
export { SphincsSigner } from "./signer.js";
