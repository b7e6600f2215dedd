import { Redo2, Undo2, X } from 'lucide-react';
import { type ReactNode, useEffect, useLayoutEffect } from 'react';
import type { Backend } from '../../core/evolution/report.ts';
import { useSample } from '../open/samples.tsx';
import { navigate } from '../store/selection.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';
import { AnswerIcon } from './answer-icon.tsx';
import { changeDraft, currentDraft, redo, tell, undo, useDraft, useHistory, useMessage } from './draft.ts';
import { answerOf, resetVerdict, useJudging, useVerdict } from './verdict.ts';
import './top-bar-verdict.css';

const FLINK_VERSIONS = ['1.18', '1.19', '1.20', '2.0', '2.1', '2.2'];

const setFlink = (flink: string): void => changeDraft({ plan: { ...currentDraft().plan, flink } });

/** Text fields and the editor keep their own undo, and a dialog is about the draft as it is. */
function onHistoryKey(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== 'z' && key !== 'y')) return;
  const typing = 'dialog, textarea, [contenteditable], input:not([type="checkbox"], [data-committed])';
  if (event.target instanceof Element && event.target.closest(typing)) return;
  event.preventDefault();
  if (key === 'y' || event.shiftKey) redo();
  else undo();
}

function Message(): ReactNode {
  const { message } = useMessage();
  const action = message?.action;
  const actions = (
    <>
      {action && (
        <Button
          onClick={() => {
            tell(undefined);
            action.run();
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss the message" onClick={() => tell(undefined)} />
    </>
  );
  return (
    <div className="draft-message" aria-live="polite">
      {message && (
        <Notice tone={message.tone} actions={actions}>
          {message.text}
        </Notice>
      )}
    </div>
  );
}

export function TopBarVerdict(): ReactNode {
  const verdict = useJudging();
  useLayoutEffect(() => useVerdict.setState(verdict, true));
  useEffect(() => {
    addEventListener('keydown', onHistoryKey);
    return () => {
      removeEventListener('keydown', onHistoryKey);
      resetVerdict();
    };
  }, []);
  const wanted = useSample(({ sample }) => sample?.flink);
  useEffect(() => {
    if (wanted !== undefined && currentDraft().plan.flink === undefined) setFlink(wanted);
  }, [wanted]);
  const { plan, backend } = useDraft();
  const { past, future } = useHistory();
  const flink = plan.flink ?? verdict.assessment?.report.flink ?? '';
  const answer = answerOf(verdict);
  const byLayout = backend ? undefined : verdict.assessment?.report.backends;
  return (
    <>
      <span className="top-buttons">
        <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={undo} />
        <IconButton icon={Redo2} label="Redo" disabled={future.length === 0} onClick={redo} />
      </span>
      <span className="restore-on">
        <span className="muted">Restore on</span>
        <select aria-label="Flink version" value={flink} onChange={({ target }) => setFlink(target.value)}>
          {[...new Set([...FLINK_VERSIONS, flink])].map((version) => (
            <option key={version} value={version}>
              Flink {version}
            </option>
          ))}
        </select>
        <select
          aria-label="State backend"
          value={backend ?? ''}
          onChange={({ target }) => changeDraft({ backend: (target.value || undefined) as Backend | undefined })}
        >
          <option value="">{byLayout?.length === 1 ? 'Same backend' : 'Any backend'}</option>
          <option value="heap">Heap</option>
          <option value="rocksdb">RocksDB</option>
        </select>
      </span>
      <span role="status" aria-label="Verdict">
        <Button
          className={`verdict ${answer.tone ? `tone-${answer.tone}` : ''}`}
          title="Show the report"
          onClick={() => navigate({ view: 'what-if' })}
        >
          <AnswerIcon answer={answer} />
          {answer.text}
        </Button>
      </span>
      <Message />
    </>
  );
}
