import { Frame, isCounting, loopsOf } from './bytecode.ts';
import type { Body } from './compiled-class.ts';
import { type Heap, Progress, type Version } from './heap.ts';
import { causeOf, covers, join } from './joins.ts';
import type { Runtime } from './runtime.ts';
import { type CodeLine, type Unknown, unknown, type Value } from './values.ts';

// Follows every path through a method. Where a condition is not known both sides are taken, and joined where they meet.

/** An exception on its way to a handler, with the heap of the path that threw it. */
export interface Raised {
  readonly exception: Value;
  readonly version: Version;
}

/** Thrown where no path goes on: each has raised an exception, or ended the program. */
export const DEAD_END = new Error('No path goes on.');

export interface Explorer extends Runtime {
  readonly heap: Heap;
  /** The exceptions that no method on the way has taken yet. */
  readonly raised: Raised[];
  /** How many rounds of a loop with a known condition are followed one by one. After those it is taken to end. */
  readonly patience: number;
  spend(steps: number): void;
  /** Hears of each branch that goes both ways. */
  undecided(condition: Unknown): void;
  /** Undefined where it may or may not. */
  catches(className: string, exception: Value): boolean | undefined;
}

interface Path {
  readonly place: number;
  readonly stack: readonly Value[];
  readonly locals: readonly (Value | undefined)[];
  readonly version: Version;
}

interface Loop {
  rounds: number;
  /** How many paths had been set aside when it last came round. */
  seen: number;
  /** What stands for all rounds, once their number is not known. */
  summary?: Path;
  progress?: Progress;
}

const RETURNED = Number.POSITIVE_INFINITY;
/** A loop that counts is going to end, so after this many rounds one more can stand for the rest. */
const MOST_COUNTED = 1000;
const loopEnds = new WeakMap<Body, Map<number, number>>();

/** One call of a method. */
export class Activation {
  /** The instruction that is being followed. */
  place = 0;
  /** Paths by their turn. Compilers lay code out so that going in order of place lets paths meet before they go on. */
  private readonly waiting = new Map<number, Path>();
  private nextTurn = RETURNED;
  /** The turn of each path that was set aside. */
  private readonly turns: number[] = [];
  private readonly loops = new Map<number, Loop>();
  private readonly escaping: Raised[] = [];
  private cause: Unknown = unknown('it depends on a path that is not known');
  private readonly frame: Frame;

  constructor(
    private readonly explorer: Explorer,
    readonly body: Body,
    readonly args: readonly Value[],
  ) {
    this.frame = new Frame(explorer, body, args);
  }

  get line(): CodeLine {
    return this.body.method.lineAt(this.place);
  }

  /** Whether a `catch` surrounds the instruction. */
  get isGuarded(): boolean {
    return this.body.handlers.some(({ start, end, catches }) => catches && start <= this.place && this.place < end);
  }

  /** Whether other paths through this call are still to be followed. */
  get isSplit(): boolean {
    return this.waiting.size > 0;
  }

  run(): Value {
    const { explorer, frame, waiting } = this;
    for (this.follow(); this.nextTurn !== RETURNED; ) {
      const turn = this.nextTurn;
      const waited = waiting.get(turn)!;
      waiting.delete(turn);
      this.nextTurn = Math.min(...waiting.keys());
      const path = Number.isInteger(turn) ? waited : this.comeRound(waited, turn);
      if (!path) continue;
      explorer.heap.moveTo(path.version);
      frame.code.pos = path.place;
      frame.stack = [...path.stack];
      frame.locals = [...path.locals];
      this.follow();
    }
    for (const raised of this.escaping) explorer.raised.push(raised);
    const returned = waiting.get(RETURNED);
    if (!returned) throw DEAD_END;
    explorer.heap.moveTo(returned.version);
    return returned.stack[0]!;
  }

  /** Goes on until the path ends, splits, or should wait for another. */
  private follow(): void {
    const { explorer, frame } = this;
    const { code } = frame;
    const mark = explorer.raised.length;
    while (code.pos < this.nextTurn) {
      this.place = code.pos;
      explorer.spend(1);
      let transfer;
      try {
        transfer = frame.step();
      } catch (error) {
        if (error !== DEAD_END) throw error;
        transfer = { targets: [] };
      }
      if (explorer.raised.length > mark) this.handle(explorer.raised.splice(mark));
      if (!transfer) continue;
      const { version } = explorer.heap;
      if ('returns' in transfer)
        return this.setAside({ place: RETURNED, stack: [transfer.returns], locals: [], version });
      const { targets, condition } = transfer;
      if (condition?.kind === 'unknown') {
        explorer.undecided(condition);
        this.cause = { ...causeOf(condition), at: condition.at ?? this.line, expression: condition.expression };
      }
      if (targets.some((target) => target < 0 || target >= code.end))
        throw code.error('bad-value', 'a jump leaves its method');
      if (targets.length === 1 && targets[0]! > this.place) code.pos = targets[0]!;
      else return targets.forEach((place) => this.setAside({ ...this.current(place), version }));
    }
    this.setAside(this.current(code.pos));
  }

  private current(place: number): Path {
    const { stack, locals } = this.frame;
    return { place, stack, locals: [...locals], version: this.explorer.heap.version };
  }

  private handle(exceptions: readonly Raised[]): void {
    const { explorer, place } = this;
    const { version } = explorer.heap;
    const handlers = this.body.handlers.filter(({ start, end }) => start <= place && place < end);
    for (const raised of exceptions) {
      const { exception } = raised;
      const isCaught = handlers.some(({ target, catches }) => {
        const match = catches === undefined || explorer.catches(catches, exception);
        if (match === false) return false;
        if (exception.kind === 'unknown') this.cause = causeOf(exception);
        this.setAside({ ...this.current(target), stack: [exception], version: raised.version });
        return match;
      });
      if (!isCaught) this.escaping.push(raised);
    }
    explorer.heap.moveTo(version);
  }

  /** A path that jumps back has its turn just after the loop's end, an inner loop's before an outer one's. */
  private turnOf(place: number): number {
    if (place > this.place) return place;
    if (!loopEnds.has(this.body)) loopEnds.set(this.body, loopsOf(this.body));
    return (loopEnds.get(this.body)!.get(place) ?? this.place) + 1 / (place + 2);
  }

  private setAside(path: Path): void {
    const turn = this.turnOf(path.place);
    const other = this.waiting.get(turn);
    this.explorer.spend(2 + ((this.waiting.size + path.locals.length) >> 2));
    this.waiting.set(turn, other ? this.joined(other, path).path : path);
    this.turns.push(turn);
    this.nextTurn = Math.min(this.nextTurn, turn);
  }

  private joined(old: Path, next: Path, progress?: Progress): { path: Path; isNew: boolean } {
    const { heap } = this.explorer;
    if (old.stack.length !== next.stack.length)
      throw this.frame.code.error('bad-value', 'paths meet with stacks of different sizes');
    heap.moveTo(next.version);
    let isNew = heap.merge(old.version, this.cause, progress);
    const both = (left: Value | undefined, right: Value | undefined): Value | undefined => {
      // A variable that one path has not set is not read again.
      if (!left || !right) return undefined;
      isNew ||= !covers(left, right);
      return join(left, right, this.cause);
    };
    const stack = old.stack.map((value, at) => both(value, next.stack[at])!);
    const locals = Array.from(old.locals, (value, at) => both(value, next.locals[at]));
    return { path: { place: old.place, stack, locals, version: heap.version }, isNew };
  }

  /** The path for the loop's next round, unless the rounds before have shown all that it could. */
  private comeRound(path: Path, turn: number): Path | undefined {
    const { loops, turns } = this;
    for (const start of loops.keys()) if (start > path.place) loops.delete(start);
    const loop = loops.get(path.place) ?? { rounds: 0, seen: turns.length };
    loops.set(path.place, loop);
    const mayHaveLeft = turns.slice(loop.seen).some((other) => other > turn && !this.isHandler(other));
    loop.seen = turns.length;
    if (loop.summary) {
      const { path: summary, isNew } = this.joined(loop.summary, path, loop.progress);
      return isNew ? (loop.summary = summary) : undefined;
    }
    const isLong = ++loop.rounds > MOST_COUNTED && isCounting(this.body, path.place, Math.floor(turn));
    if (isLong || loop.rounds > this.explorer.patience)
      this.cause = { ...unknown('it depends on a loop that is too long to follow'), at: this.line };
    else if (!mayHaveLeft) return path;
    loop.progress = new Progress(this.explorer.heap);
    return (loop.summary = path);
  }

  private isHandler(place: number): boolean {
    return this.body.handlers.some(({ target }) => target === place);
  }
}
