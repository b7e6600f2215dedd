// The entry of a pool's thread: see process.ts.
import { workerData } from 'node:worker_threads';
import { type Endpoint, expose } from 'comlink';
import { Helper } from '../core/api/pool/helper.ts';
import { fileSource } from './node-files.ts';

expose(new Helper(fileSource), workerData as Endpoint);
