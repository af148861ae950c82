import { maxInputDelay } from "../protocol/limits.ts";
import { encodeText } from "../wire/text.ts";
import type { World } from "../world/types.ts";

/** The settings of a client. Every one is optional, and every duration is in milliseconds. */
export interface ClientConfig {
  /** What the server's Admit is shown, such as a password or a signed ticket. */
  token?: string;
  /** Runs once for each new tick, and sets the commands of the player's entities. */
  input?: (world: World) => void;
  /**
   * Advances the predicted entities by a tick, exactly as the server's Step does. It runs again for the same ticks
   * after a wrong prediction. Without it, the client predicts nothing.
   */
  step?: (world: World) => void;
  /** Runs after the predicted values have been rolled back, and before the replay. */
  onRestore?: (world: World) => void;
  /** Is told of each fault that does not end the connection, such as an exception in a callback. The default logs. */
  onError?: (error: Error) => void;
  /** How long the server may be silent. The default is 30,000. */
  timeout?: number;
  /** How far in the past other entities are drawn. The default is two snapshots, and more if they arrive unevenly. */
  delay?: number;
  /** The most times that the client sends in a second. The default is once in each tick. */
  sendRate?: number;
  /** How many ticks pass between taking a command and stepping it. A delay makes rollbacks smaller. */
  inputDelay?: number;
}

/** The most bytes in a token. */
const maxTokenBytes = 32 << 10;

/** Throws if a setting is out of range. */
export function checkConfig(config: ClientConfig): void {
  for (const name of ["timeout", "delay", "sendRate", "inputDelay"] as const) {
    if (!((config[name] ?? 0) >= 0)) throw new RangeError(`the client's ${name} must be a number, and not negative`);
  }
  const { inputDelay = 0, token = "" } = config;
  if (!Number.isInteger(inputDelay) || inputDelay > maxInputDelay) {
    throw new RangeError(`the client's inputDelay must be a whole number of ticks, up to ${maxInputDelay}`);
  }
  if (encodeText(token).length > maxTokenBytes) {
    throw new RangeError(`the client's token is over the limit of ${maxTokenBytes} bytes`);
  }
}
