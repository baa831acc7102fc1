import type { MessageDescriptor } from "@lingui/core";
import { msg } from "@lingui/core/macro";
import { useEffect } from "react";
import { useQuery } from "urql";
import { PageFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";

const List = graphql(
  `
    query Webhooks($after: String, $withDeliveries: Boolean!) {
      webhooks {
        id
        url
        events
        forums {
          id
          title
        }
        isOn
        offReason
        failingSince
        deliveries(first: 20, after: $after) @include(if: $withDeliveries) {
          nodes {
            id
            key
            event
            createdAt
            outcome
            detail
            tries
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [PageFields],
);
export type Webhook = ResultOf<typeof List>["webhooks"][number];

export const Create = graphql(`
  mutation CreateWebhook($input: CreateWebhookInput!) {
    createWebhook(input: $input) {
      secret
    }
  }
`);
export const Update = graphql(`
  mutation UpdateWebhook($input: UpdateWebhookInput!) {
    updateWebhook(input: $input) {
      __typename
    }
  }
`);
export const Renew = graphql(`
  mutation RenewWebhookSecret($id: ID!) {
    renewWebhookSecret(input: { id: $id }) {
      secret
    }
  }
`);
export const Delete = graphql(`
  mutation DeleteWebhook($id: ID!) {
    deleteWebhook(input: { id: $id }) {
      deletedId
    }
  }
`);
export const Test = graphql(`
  mutation TestWebhook($id: ID!) {
    testWebhook(input: { id: $id }) {
      __typename
    }
  }
`);
export const Retry = graphql(`
  mutation RetryWebhookDelivery($id: ID!) {
    retryWebhookDelivery(input: { id: $id }) {
      __typename
    }
  }
`);

export const EVENTS: Record<Webhook["events"][number], MessageDescriptor> = {
  POST_PUBLISHED: msg`Post published`,
  POST_EDITED: msg`Post edited`,
  POST_DELETED: msg`Post deleted`,
  MEMBER_JOINED: msg`Member joined`,
  REPORT_FILED: msg`Report filed`,
  NOTIFICATION_DUE: msg`Notification due`,
  BADGE_CHANGED: msg`Badge changed`,
};

/** No event tells of webhooks, so it asks again and again. */
export function useWebhooks(deliveries?: { after: string | null }) {
  const variables = { after: deliveries?.after, withDeliveries: !!deliveries };
  const query = useQuery({ query: List, variables });
  const refetch = query[1];
  const pauseMs = deliveries ? 3_000 : 30_000;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch(), pauseMs);
    return () => clearInterval(timer);
  }, [refetch, pauseMs]);
  return query;
}
