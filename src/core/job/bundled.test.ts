import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { targetJob } from '../../../e2e/support/migration.ts';
import { unwatched } from '../io/progress.ts';
import { checkFully } from '../check/with-export.ts';
import { isFlinksOwn } from '../families/extraction/platform.ts';

test("a copy of Flink's serializer among the job's classes changes no verdict", async () => {
  const dogs = await openFolder(fixture('evolution/int-to-long/savepoint-2.2.0'));
  const classes = {
    'Dog.java': 'package com.acme; public class Dog { public String name; public int age; public double weight; }',
    'StringSerializer.java':
      'package org.apache.flink.api.common.typeutils.base; class StringSerializer { static class StringSerializerSnapshot {} }',
  };
  expect((await checkFully(dogs, await targetJob(dogs, {}, classes), undefined, unwatched)).restores).toBe(true);
});

test.each([
  ['org.apache.flink.cep.nfa.NFAStateSerializerSnapshot', true],
  [
    'org.apache.flink.streaming.connectors.kafka.FlinkKafkaProducer$ContextStateSerializer$ContextStateSerializerSnapshot',
    true,
  ],
  ['org.apache.flink.training.exercises.common.datatypes.TaxiRide', false],
  ['org.apache.flink.streaming.examples.wordcount.WordCount$Word', false],
])("%s is Flink's own: %s", (name, expected) => expect(isFlinksOwn(name)).toBe(expected));
