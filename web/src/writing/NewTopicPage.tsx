import { t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { useLocation } from "wouter";
import { ViewerIdentity } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { useTrail } from "../forums/tree";
import { Field, Form, type Values } from "../ui/Form";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { Loaded, Missing } from "../ui/states";
import { toast } from "../ui/toasts";
import { useDraft } from "./drafts";
import { Editor } from "./Editor";
import { GuestName } from "./GuestName";
import { WAITS_FOR_LINKS, WhoMayWrite } from "./Reply";
import { UnsentText } from "./UnsentText";
import { useFirstTry } from "./useFirstTry";

const Destination = graphql(`
  query Destination($id: ID!) {
    forum(id: $id) {
      id
      viewerCanCreateTopic
      viewerCanModerate
      needsApproval
    }
  }
`);

const CreateTopic = graphql(
  `
    mutation CreateTopic($input: CreateTopicInput!) {
      createTopic(input: $input) {
        post {
          id
          waitsForLinks
          topic {
            id
          }
        }
        viewer {
          ...ViewerIdentity
        }
      }
    }
  `,
  [ViewerIdentity],
);

export function NewTopicPage({ forumId }: { forumId: string }) {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  const query = useQuery({ query: Destination, variables: { id: forumId } });
  const draft = useDraft(forumId);
  const updateFirstTry = useFirstTry(draft);

  async function create({ text }: Values) {
    const { title, body, clientKey } = draft;
    const input = { forumId, title, body, clientKey, guestName: text("guestName") };
    const post = await mutate(CreateTopic, { input }).then(
      ({ createTopic }) => createTopic.post,
      updateFirstTry,
    );
    draft.clear();
    if ("waitsForLinks" in post && post.waitsForLinks) toast(t(WAITS_FOR_LINKS));
    navigate(paths.topic(post.topic), { replace: true });
  }

  return (
    <Page title={t`New topic`} trail={useTrail(forumId)}>
      <Loaded query={query}>
        {({ forum }) => {
          if (!forum?.viewerCanCreateTopic) {
            return (
              <>
                {forum ? <WhoMayWrite /> : <Missing what="forum" />}
                <UnsentText place={forumId} label={t`Your topic`} />
              </>
            );
          }
          return (
            <Form
              className="card padded tall"
              submit={t`Post topic`}
              onSubmit={create}
              aside={draft.exists && t`Draft saved`}
            >
              {forum.needsApproval && !forum.viewerCanModerate && (
                <p className="notice">
                  {t`A moderator approves each post in this forum before others see it.`}
                </p>
              )}
              <Field
                label={t`Title`}
                name="title"
                required
                autoFocus
                maxLength={200}
                value={draft.title}
                onChange={(event) => draft.change({ title: event.target.value })}
              />
              <Editor label={t`Text`} draft={draft} />
              <GuestName />
            </Form>
          );
        }}
      </Loaded>
    </Page>
  );
}
