// Plays a session at TAILRACE_ADDRESS, knowing nothing but the .proto files.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

const definition = protoLoader.loadSync(["tailrace/v1/scene.proto", "tailrace/v1/session.proto"], {
  includeDirs: [fileURLToPath(new URL("../../../proto", import.meta.url))],
  longs: Number,
  defaults: true,
  oneofs: true,
});
const { SceneService, SessionService } = grpc.loadPackageDefinition(definition).tailrace.v1;

const SCENE = {
  format: 1,
  name: "node",
  background: "#102030",
  camera: { height: 10 },
  scripts: [{ use: "ContractWitness" }],
  entities: [
    { name: "tape" },
    { name: "door" },
    { name: "dice" },
    { name: "mark", color: "#ff8800", shape: { kind: "circle", radius: 1 } },
  ],
};

function call(client, method, request) {
  return promisify(client[method]).call(client, request);
}

function reader(stream) {
  const responses = stream[Symbol.asyncIterator]();
  return async () => (await responses.next()).value;
}

function pixel(frame, x, y) {
  const start = 4 * (y * frame.width + x);
  return [...frame.data.subarray(start, start + 4)];
}

test("a pointer sent on Join moves a disc in the state and in the streamed frames", async (t) => {
  const address = process.env.TAILRACE_ADDRESS;
  const scenes = new SceneService(address, grpc.credentials.createInsecure());
  const sessions = new SessionService(address, grpc.credentials.createInsecure());
  t.after(() => [scenes, sessions].forEach((client) => client.close()));

  await assert.rejects(call(scenes, "putScene", { json: '{"format": 1, "tick_hs": 30}' }), {
    code: grpc.status.INVALID_ARGUMENT,
    details: /did you mean "tick_hz"/,
  });
  const { scene } = await call(scenes, "putScene", { json: JSON.stringify(SCENE) });
  const made = await call(sessions, "createSession", {
    scene: scene.revision,
    mode: "MODE_STEPPED",
  });
  const sessionId = made.session.id;

  const join = sessions.join();
  const nextOnJoin = reader(join);
  join.write({ hello: { sessionId, viewport: { width: 200, height: 100 } } });
  const { viewerId, player } = (await nextOnJoin()).welcome;
  assert.equal(player, 1);

  const watch = sessions.watch();
  const nextOnWatch = reader(watch);
  const view = { viewer: { viewerId } };
  watch.write({ start: { sessionId, view, encoding: "ENCODING_RAW", window: 1 } });
  const before = (await nextOnWatch()).frame;
  assert.deepEqual(pixel(before, 100, 50), [255, 136, 0, 255]);

  const pointer = { action: "POINTER_ACTION_DOWN", x: 150, y: 20 };
  join.write({ input: { sequence: 1, input: { pointer } } });
  const waitFor = [{ viewerId, sequence: 1 }];
  const step = { sessionId, requestId: randomUUID(), ticks: 3, waitFor };
  const { state } = await call(sessions, "step", step);
  assert.equal(state.tick, 3);
  const { x, y } = state.entities.find((entity) => entity.path === "mark").position;
  assert.ok(Math.hypot(x - 5, y - 3) < 1e-9, `the disc is at (${x}, ${y})`);
  assert.deepEqual((await call(sessions, "step", step)).state, state);

  watch.write({ acknowledged: before.number });
  const after = (await nextOnWatch()).frame;
  assert.deepEqual([after.number, after.tick, after.inputSequence], [2, 3, 1]);
  assert.deepEqual(pixel(after, 150, 20), [255, 136, 0, 255]);
  assert.deepEqual(pixel(after, 100, 50), [16, 32, 48, 255]);

  join.write({ leave: {} });
  while (await nextOnJoin());
  assert.equal(await nextOnWatch(), undefined);
  await call(sessions, "closeSession", { sessionId });
  await assert.rejects(call(sessions, "getState", { sessionId }), { code: grpc.status.NOT_FOUND });
});
