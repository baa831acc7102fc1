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
    avatarUrl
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
      mustConfirmEmail
      language
      site {
        language
        forcesLanguage
        name
        description
        hasRules
        logoUrl
        iconUrl
        registration
        accent {
          light {
            text
            soft
            fill
          }
          dark {
            text
            soft
            fill
          }
        }
      }
      author {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);

export const StaffCounts = graphql(`
  fragment StaffCounts on Viewer {
    waitingPostCount
    reportCount
  }
`);

export const ForumRules = graphql(`
  fragment ForumRules on Forum {
    needsApproval
  }
`);

export const TopicRights = graphql(`
  fragment TopicRights on Topic {
    isWatched
    viewerCanModerate
    viewerCanRename
  }
`);

export const PostFields = graphql(
  `
    fragment PostFields on Post {
      id
      body
      bodyHtml
      createdAt
      editedAt
      version
      opensTopic
      isWaiting
      readToken
      viewerDidAuthor
      viewerCanEdit
      viewerCanDelete
      reactions {
        emoji
        count
        viewerDidReact
      }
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
export type Post = ResultOf<typeof PostFields>;

export const ConversationTitle = graphql(
  `
    fragment ConversationTitle on Conversation {
      joinedAt
      formerParticipants {
        ...AuthorFields
      }
      firstStandingMessage {
        id
        bodyHtml
      }
    }
  `,
  [AuthorFields],
);

export const ConversationLines = graphql(
  `
    fragment ConversationLines on Conversation {
      lines {
        id
        kind
        createdAt
        afterMessageId
        member {
          ...AuthorFields
        }
        addedBy {
          ...AuthorFields
        }
      }
    }
  `,
  [AuthorFields],
);
