import { expect, test } from 'vitest';
import { fromHex } from '../../io/text.ts';
import { viewProtobuf } from './protobuf.ts';

test.each([
  ['089601', { 1: 150n }],
  ['120774657374696e67', { 2: 'testing' }],
  ['1a03089601', { 3: { 1: 150n } }],
  ['28012802', { 5: [1n, 2n] }],
  ['08feffffffffffffffff01', { 1: -2n }],
  ['0d0000c03f', { 1: { fixed32: 0x3fc00000, float: 1.5 } }],
  ['0a02ffff', { 1: { bytes: '//8=' } }],
])('%s is shown by field number', (hex, expected) => {
  expect(viewProtobuf(fromHex(hex))).toEqual(expected);
});

test.each(['00', '0a05ab', '0896', '0f', '0d00'])('%s is no message', (hex) => {
  expect(viewProtobuf(fromHex(hex))).toBeUndefined();
});
