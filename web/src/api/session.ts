import type { Identity } from "@readmark/client";
import { createContext, use } from "react";
import type { AnyVariables, DocumentInput, OperationResult } from "urql";
import { createQueryClient } from "./client";
import { readmark } from "./readmark";

export type Session = ReturnType<typeof createSession>;

async function dataOf<Data>(pending: PromiseLike<OperationResult<Data>>) {
  const { data, error } = await pending;
  if (error) throw error;
  return data as Data;
}

/** Typed queries and mutations for one visitor, with a cache that ends when they do. */
export function createSession(viewer: Identity) {
  const { client, refetchQueries } = createQueryClient();
  let isLeaving = false;
  return {
    viewer,
    client,
    refetchQueries,
    /** Like `fetch`, it returns the data or throws the error. */
    mutate: <Data, Variables extends AnyVariables>(
      document: DocumentInput<Data, Variables>,
      variables: NoInfer<Variables>,
    ) => dataOf(client.mutation(document, variables)),
    fetch: <Data, Variables extends AnyVariables>(
      document: DocumentInput<Data, Variables>,
      variables: NoInfer<Variables>,
    ) => dataOf(client.query(document, variables, { requestPolicy: "network-only" })),
    /** After a change of which no event tells. */
    refetchAll() {
      readmark.refresh();
      refetchQueries();
    },
    /** Runs a mutation that gives another credential. Every tab then starts a new session. */
    async changeCredential(change: () => Promise<unknown>) {
      isLeaving = true;
      await readmark.changeCredential(change);
    },
    /** Whether the visitor has asked here for another credential. */
    isLeaving: () => isLeaving,
  };
}

export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext)!;
