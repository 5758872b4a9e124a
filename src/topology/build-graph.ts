// Checks what a `Topology` recorded, and builds its graph.

import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { preview } from '../base/preview.js';
import { buildEdge, type NodesByDeclaration } from './build-edge.js';
import { type BuiltNode, buildNode, type Draft } from './build-node.js';
import { checkWiring } from './check-wiring.js';
import { declared, TOPOLOGY } from './declaration.js';
import type { BoltNode, ComponentNode, Edge, Graph } from './graph.js';
import { requestOf } from './ports.js';
import { invalid, nameOf } from './refusal.js';
import { stagesOf } from './stages.js';

/** Throws INVALID_TOPOLOGY. Each call builds a graph of its own. */
export function graphOf(topology: unknown): Graph {
  const declaration = declared(topology, TOPOLOGY);
  if (!declaration) {
    throw invalid(`Expected a topology, made by new Topology(name, import.meta.url), but got ${preview(topology)}`);
  }
  const { name, defaults } = declaration;
  if (typeof name !== 'string' || name === '') {
    throw invalid(
      `The name in new Topology(name, import.meta.url) must be a string that is not empty, but is ${preview(name)}`,
    );
  }
  const where = nameOf({ kind: 'topology', id: name });
  const module = moduleUrl(declaration.module, where);
  const built = declaration.components.map(buildNode);
  const components = built.map(({ node }) => node);
  checkComponents(components, where);
  const nodes = new Map(declaration.components.map((component, index) => [component, components[index]]));
  const edges = connect(built, nodes);
  for (const [{ port }, node] of nodes) {
    if (port?.kind === 'rpc')
      Object.assign(node.port as object, { request: requestOf(node as BoltNode, port.request, nodes).index });
  }
  checkWiring(components);
  return { name, module, defaults, components, edges, stages: assignStages(components, edges) };
}

function moduleUrl(module: unknown, where: string): string {
  const text = module instanceof URL ? module.href : module;
  if (typeof text === 'string') {
    if (isAbsolute(text)) return pathToFileURL(text).href;
    if (text.startsWith('file:') && URL.canParse(text)) return new URL(text).href;
  }
  throw invalid(
    `${where}: its module must be a file URL or an absolute path, but is ${preview(text)}. ` +
      'Give new Topology import.meta.url as its second argument, or __filename in CommonJS',
  );
}

function checkComponents(components: readonly ComponentNode[], where: string): void {
  const byId = new Map<string, ComponentNode>();
  for (const component of components) {
    const first = byId.get(component.id);
    if (first)
      throw invalid(
        `${nameOf(component)} has the same id as an earlier ${first.port?.kind ?? first.kind}. Rename one of them`,
      );
    byId.set(component.id, component);
  }
  if (!components.some((component) => component.kind === 'spout')) {
    throw invalid(`${where} has no spout, so nothing would flow. Add one with topology.spout(id, definition)`);
  }
}

function connect(built: readonly BuiltNode[], nodes: NodesByDeclaration): Edge[] {
  const edges: Edge[] = [];
  for (const { node, inputs } of built) {
    if (node.kind === 'spout') continue;
    if (inputs.length === 0) {
      throw invalid(`${nameOf(node)} has no inputs. Give it one, such as inputs: [words.shuffleGrouping()]`);
    }
    inputs.forEach((input, index) => {
      const where = `${nameOf(node)}, input ${index + 1}`;
      const edge = { id: edges.length, ...buildEdge(input, node, nodes, where), inCycle: false };
      for (const list of [edges, node.inputs, edge.stream.edges]) (list as Edge[]).push(edge);
    });
  }
  return edges;
}

function assignStages(components: readonly ComponentNode[], edges: readonly Draft<Edge>[]): BoltNode[][] {
  const stages = stagesOf(components.filter((component) => component.kind === 'bolt'));
  stages.forEach((bolts: Draft<BoltNode>[], stage) => {
    for (const bolt of bolts) bolt.stage = stage;
  });
  for (const edge of edges) {
    const sender = edge.stream.component;
    edge.inCycle = sender.kind === 'bolt' && sender.stage === edge.to.stage;
  }
  return stages;
}
