import { ccc } from "@ckb-ccc/core";

import { ensure } from "./arguments.js";
import { translated } from "./errors.js";
import { withEvidence } from "./evidence.js";
import { type Intent, intentOf } from "./intent.js";
import { PublicKey, SecretKey } from "./keys.js";
import { Locks, scriptsOf } from "./locks.js";
import { type SignerOptions, locatorOf } from "./options.js";
import type { Review } from "./review.js";
import { genesisOf } from "./rpc.js";
import { hexOf, transactionOf, update, withCells } from "./transactions.js";
import { Outbox } from "./unsettled.js";
import type * as wasm from "./wasm/sphincs.js";

/**
 * A CCC signer for one key or one multisig. With a `PublicKey` it does all but sign.
 *
 * It finds its lock's code on the chain, and checks every transaction before it signs.
 */
export class SphincsSigner extends ccc.Signer {
  readonly publicKey: PublicKey;
  // Not `#` fields, which fail behind the proxies that Vue and its like put around an object.
  private readonly sign: ((message: Uint8Array) => Promise<Uint8Array>) | undefined;
  private readonly maxFee: Intent["maxFee"];
  /** @internal */
  private readonly locks: Locks;

  constructor(client: ccc.Client, key: SecretKey | PublicKey, options: SignerOptions = {}) {
    super(client);
    this.publicKey = key instanceof SecretKey ? key.publicKey : key;
    ensure(this.publicKey instanceof PublicKey, "the key must be a SecretKey or a PublicKey");
    this.sign = key instanceof SecretKey ? (message) => key.sign(message) : undefined;
    const locator = translated(() => locatorOf(client, this.publicKey, options));
    this.locks = new Locks(client, locator, options.lock === "nervos" && !options.cellDep);
    this.maxFee = options.maxFee;
    this.intent({}).free();
  }

  get type(): ccc.SignerType {
    return ccc.SignerType.CKB;
  }

  get signType(): ccc.SignerSignType {
    return ccc.SignerSignType.Unknown;
  }

  async connect(): Promise<void> {}

  async isConnected(): Promise<boolean> {
    return true;
  }

  async getInternalAddress(): Promise<string> {
    return this.getRecommendedAddress();
  }

  /** The address to give out. There is none unless its code is in a live cell that can be relied on. */
  override async getRecommendedAddress(): Promise<string> {
    return (await this.getAddresses())[0];
  }

  /** That address, then those that other wallets make of the same keys and code. */
  override async getAddresses(): Promise<string[]> {
    const scripts = await this.locks.toGiveOut();
    return scripts.map((script) => ccc.Address.fromScript(script, this.client).toString());
  }

  /** The addresses that the signer spends from. The first takes the change. */
  async getAddressObjs(): Promise<ccc.Address[]> {
    const scripts = await this.locks.inUse();
    return scripts.map((script) => ccc.Address.fromScript(script, this.client));
  }

  /** Adds the cell dep and a placeholder of the final size. Valid signatures stay. */
  override async prepareTransaction(txLike: ccc.TransactionLike): Promise<ccc.Transaction> {
    const tx = transactionOf(txLike);
    return withCells(this.client, tx, async (cells) => {
      const offline = this.locks.offline(tx);
      const spenders = offline ? [offline] : await this.locks.toPrepare(tx, cells);
      return update(tx, prepared(hexOf(tx), cells, spenders));
    });
  }

  /** What the transaction does once it is prepared, as data and as `text`. It changes nothing. */
  async review(txLike: ccc.TransactionLike): Promise<Review> {
    const tx = await this.prepareTransaction(transactionOf(txLike).clone());
    return withCells(this.client, tx, async (cells) => {
      const spenders = await this.locks.spenders();
      const spender = spenders.find((it) => it.owns(cells)) ?? spenders[0];
      const hex = hexOf(tx);
      const { json, text } = await withEvidence(this.client, spender, hex, cells, (evidence) =>
        spender.review(hex, evidence, Date.now() / 1000),
      );
      return { ...(JSON.parse(json) as Review), text };
    });
  }

  /** Prepares the transaction, checks it, and signs. */
  override async signTransaction(
    txLike: ccc.TransactionLike,
    intent: Intent = {},
  ): Promise<ccc.Transaction> {
    return this.signOnlyTransaction(await this.prepareTransaction(txLike), intent);
  }

  /** Checks the transaction, and adds this key's signature beside those of a multisig's others. */
  override async signOnlyTransaction(
    txLike: ccc.TransactionLike,
    intent: Intent = {},
  ): Promise<ccc.Transaction> {
    const sign = this.sign;
    ensure(sign !== undefined, "a signer with only a public key cannot sign");
    const allowed = this.intent(intent);
    const tx = transactionOf(txLike);
    const key = this.publicKey.toString();
    return withCells(this.client, tx, async (cells) => {
      let hex: string = hexOf(tx);
      for (const spender of await this.spendersOf(cells)) {
        const messages = await withEvidence(this.client, spender, hex, cells, (evidence) =>
          spender.messages(hex, evidence, allowed),
        );
        const signatures = await Promise.all(
          messages.map(async (message) => ccc.hexFrom(await sign(ccc.bytesFrom(message)))),
        );
        hex = translated(() => spender.addSignatures(hex, cells, key, signatures));
      }
      return update(tx, hex);
    });
  }

  /**
   * Signs if a signature is missing and the key is secret, and sends if none is missing then.
   *
   * After a lost reply it throws an `UnsettledError`. The next call with the same payment sends
   * that transaction again, and gives its hash.
   */
  override async sendTransaction(
    txLike: ccc.TransactionLike,
    intent: Intent = {},
  ): Promise<ccc.Hex> {
    const tx = transactionOf(txLike);
    const payer = `${await genesisOf(this.client)} ${this.publicKey.toString()}`;
    const outbox = new Outbox(this.client, payer);
    const retried = await outbox.retry(tx);
    if (retried) return retried;

    const isNew = ((await this.missing(tx)) ?? 0) > 0;
    if (isNew) {
      // A holder who sends has a node, so the code cell is never taken on trust here.
      await this.locks.inUse();
      if (this.sign) await this.signTransaction(tx, intent);
      const missing = await this.missing(tx);
      ensure(missing === 0, `the transaction lacks ${missing} of its signatures`);
    }
    const hasOwnCap = isNew || (intent.maxFee ?? this.maxFee) !== undefined;
    const own = scriptsOf(await this.locks.spenders());
    return outbox.send(tx, own, { isNew, maxFeeRate: hasOwnCap ? 0 : undefined });
  }

  /** How many more keys must sign for this address. It throws if no input is the address's. */
  async missingSignatures(txLike: ccc.TransactionLike): Promise<number> {
    const missing = await this.missing(transactionOf(txLike));
    ensure(missing !== undefined, "no input is this address's");
    return missing;
  }

  /** A new transaction with this address's signatures from all copies, each of them verified. */
  async combineSignatures(copies: ccc.TransactionLike[]): Promise<ccc.Transaction> {
    ensure(Array.isArray(copies) && copies.length > 0, "give an array of transactions");
    const all = copies.map(transactionOf);
    const tx = all[0].clone();
    const hexes: string[] = all.map(hexOf);
    return withCells(this.client, tx, async (cells) => {
      for (const spender of await this.locks.spenders()) {
        hexes[0] = translated(() => spender.combine(hexes, cells));
      }
      return update(tx, hexes[0]);
    });
  }

  private async missing(tx: ccc.Transaction): Promise<number | undefined> {
    return withCells(this.client, tx, async (cells) => {
      const spenders = await this.spendersOf(cells);
      const hex = hexOf(tx);
      const missing = spenders.map((it) => translated(() => it.missingSignatures(hex, cells)));
      return missing.length > 0 ? Math.max(...missing) : undefined;
    });
  }

  /** @internal */
  private async spendersOf(cells: wasm.Cells): Promise<wasm.Spender[]> {
    return (await this.locks.spenders()).filter((it) => it.owns(cells));
  }

  /** @internal */
  private intent(given: Intent): wasm.Intent {
    ensure(typeof given === "object" && given !== null, "the options must be an object");
    return intentOf({ ...given, maxFee: given.maxFee ?? this.maxFee });
  }
}

function prepared(tx: string, cells: wasm.Cells, spenders: wasm.Spender[]): string {
  return translated(() => spenders.reduce((hex, spender) => spender.prepare(hex, cells), tx));
}
