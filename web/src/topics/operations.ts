import { PageFields, PostFields, TopicFlags, TopicSummary } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";

const TopicDetails = graphql(
  `
    fragment TopicDetails on Topic {
      ...TopicSummary
      isWaiting
      isWatched
      viewerCanReply
      viewerCanModerate
      waitingPosts {
        ...PostFields
      }
    }
  `,
  [TopicSummary, PostFields],
);

export type OpenTopic = ResultOf<typeof TopicDetails>;

export const TopicQuery = graphql(
  `
    query Topic($id: ID!) {
      topic(id: $id) {
        ...TopicDetails
      }
    }
  `,
  [TopicDetails],
);

export const PostsQuery = graphql(
  `
    query Posts(
      $id: ID!
      $first: Int
      $after: String
      $last: Int
      $before: String
      $around: ID
      $aroundFirstNew: Boolean! = false
    ) {
      topic(id: $id) {
        ...TopicFlags
        posts(
          first: $first
          after: $after
          last: $last
          before: $before
          around: $around
          aroundFirstNew: $aroundFirstNew
        ) {
          nodes {
            ...PostFields
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [TopicFlags, PostFields, PageFields],
);

export const FollowTopic = graphql(
  `
    subscription FollowTopic($id: ID!, $after: String) {
      topicChanges(topicId: $id, after: $after) {
        cursor
        reset
        gonePostIds
        topic {
          ...TopicDetails
        }
        posts {
          ...PostFields
        }
      }
    }
  `,
  [TopicDetails, PostFields],
);
