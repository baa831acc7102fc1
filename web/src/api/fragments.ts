import { graphql, type ResultOf } from "./graphql";

export const PageFields = graphql(`
  fragment PageFields on PageInfo {
    hasNextPage
    hasPreviousPage
    startCursor
    endCursor
  }
`);

export const AuthorFields = graphql(`
  fragment AuthorFields on Author {
    id
    name
    kind
    isIgnored
  }
`);

export const ViewerIdentity = graphql(
  `
    fragment ViewerIdentity on Viewer {
      id
      isMember
      isModerator
      isStaff
      isAdmin
      author {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);

export const ViewerCounts = graphql(`
  fragment ViewerCounts on Viewer {
    id
    newTopicCount
    unreadMessageCount
    notificationCount
    waitingPostCount
    reportCount
  }
`);

export const ForumFlags = graphql(`
  fragment ForumFlags on Forum {
    id
    isNew
    isFresh
    newTopicCount
  }
`);

export const TopicFlags = graphql(`
  fragment TopicFlags on Topic {
    id
    isNew
    isFresh
    newPostCount
    firstNewPost {
      id
      createdAt
    }
  }
`);

export const TopicSummary = graphql(
  `
    fragment TopicSummary on Topic {
      ...TopicFlags
      title
      postCount
      createdAt
      lastPostAt
      isPinned
      isLocked
      isIgnored
      forum {
        id
        title
      }
      author {
        ...AuthorFields
      }
      lastPostAuthor {
        ...AuthorFields
      }
    }
  `,
  [TopicFlags, AuthorFields],
);

export const PostFields = graphql(
  `
    fragment PostFields on Post {
      id
      body
      bodyHtml
      createdAt
      editedAt
      opensTopic
      isWaiting
      readToken
      viewerDidAuthor
      viewerCanEdit
      viewerCanDelete
      author {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);

/** A post as it is shown outside its topic. */
export const PostInContext = graphql(
  `
    fragment PostInContext on Post {
      id
      createdAt
      isDeleted
      author {
        ...AuthorFields
      }
      topic {
        id
        title
        forum {
          id
          title
        }
      }
    }
  `,
  [AuthorFields],
);

export type Author = ResultOf<typeof AuthorFields>;
export type Topic = ResultOf<typeof TopicSummary>;
export type Post = ResultOf<typeof PostFields>;
