import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { Source } from '../../worker/session.ts';
import type { PickedFile } from '../../worker/files.ts';
import { call } from '../client/worker-client.ts';
import { addUids, useSavepoint } from '../store/savepoint.ts';
import { Failed } from '../widgets/states.tsx';
import { openSource } from './opening.ts';

type SampleFiles = readonly { readonly path: string }[];

/** An entry of samples/samples.json. */
export interface Sample {
  readonly id: string;
  readonly title: string;
  readonly description: string;
  /** The view that answers its question, for one operator or the whole savepoint. */
  readonly show?: { readonly label: string; readonly view: string; readonly uid?: string };
  readonly writtenBy: string;
  readonly files: SampleFiles;
  readonly uids: readonly string[];
  /** Of the new job. */
  readonly classes?: SampleFiles;
  readonly oldClasses?: SampleFiles;
  /** The version that is to restore it. */
  readonly flink?: string;
  /** What Flink said when it failed to restore it. */
  readonly error?: string;
}

/** The sample that is open, if one is. */
export const useSample = create<{ readonly sample?: Sample }>(() => ({}));
useSavepoint.subscribe((now, before) => now.open?.id !== before.open?.id && useSample.setState({}, true));

async function fetchSampleFile(path: string): Promise<Response> {
  const response = await fetch(
    `${import.meta.env.BASE_URL}samples/${path.split('/').map(encodeURIComponent).join('/')}`,
  );
  if (!response.ok) throw new Error(`samples/${path} cannot be loaded: the server answered ${response.status}.`);
  return response;
}

export function sampleFiles({ id }: Sample, files: SampleFiles = []): Promise<PickedFile[]> {
  return Promise.all(
    files.map(async ({ path }) => ({
      path: path.replace(/^savepoint(?=\/)/, id),
      file: new File([await (await fetchSampleFile(`${id}/${path}`)).blob()], path),
    })),
  );
}

async function openSample(sample: Sample): Promise<void> {
  const load = async (): Promise<Source> => ({
    files: await sampleFiles(sample, sample.files),
    classes: await sampleFiles(sample, sample.oldClasses),
  });
  if (!(await openSource(load()))) return;
  useSample.setState({ sample });
  addUids((await call('searchOperators', [sample.uids.join('\n')])).uids);
}

export function Samples(): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['samples'],
    queryFn: async () => (await (await fetchSampleFile('samples.json')).json()) as Sample[],
  });
  return (
    <section className="stack welcome-samples">
      <h2>
        Or try a sample <span className="muted">· each written by real Flink</span>
      </h2>
      {error && <Failed error={error} />}
      <ul className="samples">
        {data?.map((sample) => (
          <li key={sample.id}>
            <button type="button" onClick={() => void openSample(sample)}>
              <strong>{sample.title}</strong>
              <span className="muted">{sample.description}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
