import { ccc } from "@ckb-ccc/core";

import { ensure } from "./arguments.js";
import { translated } from "./errors.js";
import { PublicKey, SecretKey } from "./keys.js";
import { type SignerOptions, spenderOf } from "./options.js";
import * as wasm from "./wasm/sphincs.js";

/**
 * A CCC signer for one key or one multisig. With a `PublicKey` it does all but sign.
 *
 * The constructor refuses a lock under which the keys could not spend.
 */
export class SphincsSigner extends ccc.Signer {
  readonly publicKey: PublicKey;
  // Not `#` fields, which fail behind the proxies that Vue and its like put around an object.
  private readonly sign: ((message: Uint8Array) => Promise<Uint8Array>) | undefined;
  /** @internal */
  private readonly spender: wasm.Spender;

  constructor(client: ccc.Client, key: SecretKey | PublicKey, options: SignerOptions) {
    super(client);
    this.publicKey = key instanceof SecretKey ? key.publicKey : key;
    ensure(this.publicKey instanceof PublicKey, "the key must be a SecretKey or a PublicKey");
    this.sign = key instanceof SecretKey ? (message) => key.sign(message) : undefined;
    this.spender = translated(() => spenderOf(client, this.publicKey, options));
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

  /** The address to give out, then those that other wallets make of the same keys and code. */
  async getAddressObjs(): Promise<ccc.Address[]> {
    const scripts = this.spender.locks().map((lock) => ccc.Script.fromBytes(lock));
    return scripts.map((script) => ccc.Address.fromScript(script, this.client));
  }

  /** Adds the cell dep and a placeholder of the final size. Valid signatures stay. */
  override async prepareTransaction(txLike: ccc.TransactionLike): Promise<ccc.Transaction> {
    const tx = transactionOf(txLike);
    return update(tx, await this.ask(tx, (hex, cells) => this.spender.prepare(hex, cells)));
  }

  /** Adds this key's signature, beside those of a multisig's other keys. */
  override async signOnlyTransaction(txLike: ccc.TransactionLike): Promise<ccc.Transaction> {
    const sign = this.sign;
    ensure(sign !== undefined, "a signer with only a public key cannot sign");
    const tx = transactionOf(txLike);
    const messages = await this.ask(tx, (hex, cells) => this.spender.messages(hex, cells));
    const signatures = await Promise.all(
      messages.map(async (message) => ccc.hexFrom(await sign(ccc.bytesFrom(message)))),
    );
    const key = this.publicKey.toString();
    return update(
      tx,
      await this.ask(tx, (hex, cells) => this.spender.addSignatures(hex, cells, key, signatures)),
    );
  }

  /** Signs if a signature is missing and the key is secret, and sends if none is missing then. */
  override async sendTransaction(txLike: ccc.TransactionLike): Promise<ccc.Hex> {
    let tx = await this.prepareTransaction(txLike);
    if (this.sign && (await this.missingSignatures(tx)) > 0)
      tx = await this.signOnlyTransaction(tx);
    const missing = await this.missingSignatures(tx);
    ensure(missing === 0, `the transaction lacks ${missing} of its signatures`);
    return this.client.sendTransaction(tx);
  }

  /** How many more keys must sign for this address. */
  async missingSignatures(txLike: ccc.TransactionLike): Promise<number> {
    const tx = transactionOf(txLike);
    return this.ask(tx, (hex, cells) => this.spender.missingSignatures(hex, cells));
  }

  /** A new transaction with this address's signatures from all copies, each of them verified. */
  async combineSignatures(copies: ccc.TransactionLike[]): Promise<ccc.Transaction> {
    ensure(Array.isArray(copies) && copies.length > 0, "give an array of transactions");
    const all = copies.map(transactionOf);
    const [tx, hexes] = [all[0].clone(), all.map(hexOf)];
    return update(tx, await this.ask(tx, (_, cells) => this.spender.combine(hexes, cells)));
  }

  /** @internal Calls the module with a transaction and the cells that it spends. */
  private async ask<T>(
    tx: ccc.Transaction,
    call: (hex: ccc.Hex, cells: wasm.Cells) => T,
  ): Promise<T> {
    const found: ccc.Cell[] = [];
    for (const input of tx.inputs) found.push(await input.getCell(this.client));
    const [hex, cells] = [hexOf(tx), new wasm.Cells()];
    try {
      return translated(() => {
        for (const cell of found) {
          cells.push(hexOf(cell.outPoint), hexOf(cell.cellOutput), cell.outputData);
        }
        return call(hex, cells);
      });
    } finally {
      cells.free();
    }
  }
}

/**
 * CCC balances a fee on the object that it passes in. `Transaction.from` would copy one that comes
 * from a second copy of CCC, such as its CommonJS build, and the fee would miss the signature.
 */
function transactionOf(tx: ccc.TransactionLike): ccc.Transaction {
  return "addCellDeps" in tx ? (tx as ccc.Transaction) : ccc.Transaction.from(tx);
}

function update(tx: ccc.Transaction, hex: string): ccc.Transaction {
  const { cellDeps, witnesses } = ccc.Transaction.fromBytes(hex);
  tx.addCellDeps(cellDeps);
  tx.witnesses = witnesses;
  return tx;
}

function hexOf(entity: { toBytes(): ccc.Bytes }): ccc.Hex {
  return ccc.hexFrom(entity.toBytes());
}
