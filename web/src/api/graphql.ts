import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./schema-types";

/** Parses a document. Its result and variables are typed from schema.graphql. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { DateTime: string; ID: string };
  disableMasking: true;
}>();

export type { ResultOf } from "gql.tada";
