import { java } from '@codemirror/lang-java';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from '@codemirror/language';
import { Annotation, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, lineNumbers, WidgetType } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import type { Tone } from '../widgets/notice.tsx';
import './what-if.css';

/** A result that stands at the end of a line. */
export interface LineMark {
  /** Counted from 1. */
  readonly line: number;
  readonly tone: Tone;
  readonly text: string;
}

const SIGNS: Readonly<Record<Tone, string>> = { info: 'i', good: '✓', warning: '!', bad: '✗', unknown: '?' };

class MarkWidget extends WidgetType {
  constructor(private readonly mark: LineMark) {
    super();
  }

  override eq({ mark }: MarkWidget): boolean {
    return mark.tone === this.mark.tone && mark.text === this.mark.text;
  }

  toDOM(): HTMLElement {
    const { tone, text } = this.mark;
    return Object.assign(document.createElement('span'), {
      className: `line-mark tone-${tone}`,
      textContent: `${SIGNS[tone]} ${text}`,
      title: text,
    });
  }
}

const setMarks = StateEffect.define<readonly LineMark[]>();
const fromOutside = Annotation.define<true>();

const marksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const marks = effects.find((effect) => effect.is(setMarks))?.value as readonly LineMark[] | undefined;
    if (!marks) return shown.map(changes);
    const widgets = marks.map((mark) =>
      Decoration.widget({ widget: new MarkWidget(mark), side: 1 }).range(
        newDoc.line(Math.min(mark.line, newDoc.lines)).to,
      ),
    );
    return Decoration.set(widgets, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--keyword)' },
  { tag: tags.string, color: 'var(--string)' },
  { tag: [tags.number, tags.typeName], color: 'var(--number)' },
  { tag: tags.comment, color: 'var(--muted)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { font: '12px / 1.7 var(--mono)' },
  '.cm-gutters': { border: 'none', background: 'var(--ground)', color: 'var(--muted)', paddingLeft: '6px' },
  '.cm-cursor': { borderLeftColor: 'var(--text)' },
  '.cm-selectionBackground': { background: 'var(--selected) !important' },
});

interface EditorProps {
  /** Read once, as is `language`: another file needs another `key`. */
  readonly label: string;
  readonly language: 'java' | 'json';
  readonly text: string;
  /** Absent while those of the present text are on their way. The last ones then move along with their lines. */
  readonly marks: readonly LineMark[] | undefined;
  readonly onChange: (text: string) => void;
}

/** Tab is left to the browser, so that the keyboard can leave the editor. */
export function CodeEditor({ label, language, text, marks, onChange }: EditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const changed = useEffectEvent(onChange);
  const create = useEffectEvent(
    () =>
      new EditorView({
        parent: host.current!,
        doc: text,
        extensions: [
          minimalSetup,
          lineNumbers(),
          bracketMatching(),
          indentOnInput(),
          indentUnit.of(language === 'java' ? '    ' : '  '),
          language === 'java' ? java() : json(),
          syntaxHighlighting(highlighting),
          theme,
          marksField,
          EditorView.lineWrapping,
          EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
          EditorView.updateListener.of(({ docChanged, state, transactions }) => {
            if (docChanged && !transactions.some((one) => one.annotation(fromOutside))) changed(state.doc.toString());
          }),
        ],
      }),
  );
  useEffect(() => {
    const own = (view.current = create());
    return () => own.destroy();
  }, []);
  useEffect(() => {
    const { state } = view.current!;
    if (state.doc.eq(state.toText(text))) return;
    view.current!.dispatch({
      changes: { from: 0, to: state.doc.length, insert: text },
      annotations: fromOutside.of(true),
    });
  }, [text]);
  useEffect(() => marks && view.current!.dispatch({ effects: setMarks.of(marks) }), [marks]);
  return <div className="code-editor" ref={host} />;
}
