import { t } from "@lingui/core/macro";
import { useState } from "react";
import { reasonOf } from "../api/errors";
import { PostFields, type Post } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Checkbox, Form } from "../ui/Form";
import type { DraftHandle } from "./drafts";
import { Editor } from "./Editor";

export const Edit = graphql(
  `
    mutation EditPost($input: EditPostInput!) {
      editPost(input: $input) {
        post {
          ...PostFields
          topic {
            id
            title
          }
        }
      }
    }
  `,
  [PostFields],
);
const PresentText = graphql(`
  query PresentText($id: ID!) {
    node(id: $id) {
      __typename
      id
      ... on Post {
        body
        version
      }
    }
  }
`);

type Props = { post: Post; topicId: string; draft: DraftHandle; onDone: () => void };

/** Where the post has changed since the edit began, it shows both texts and asks again. */
export function EditPost({ post, topicId, draft, onDone }: Props) {
  const { mutate, fetch } = useSession();
  const [other, setOther] = useState<{ body: string; version: number }>();
  const [isAgreed, setAgreed] = useState(false);
  // Until the first keystroke the editor follows the post.
  const editOf = draft.exists ? { topicId, ...draft.editOf } : { topicId, version: post.version };

  function finish() {
    draft.clear();
    onDone();
  }
  async function save() {
    const version = isAgreed ? other?.version : editOf.version;
    try {
      await mutate(Edit, { input: { postId: post.id, body: draft.body, version } });
      finish();
    } catch (error) {
      if (reasonOf(error) !== "POST_CHANGED") throw error;
      const { node } = await fetch(PresentText, { id: post.id });
      if (node?.__typename !== "Post") throw error;
      setOther(node);
      setAgreed(false);
    }
  }
  function startFrom({ body, version }: NonNullable<typeof other>) {
    if (!confirm(t`Discard your changes?`)) return;
    draft.change({ body, editOf: { topicId, version } });
    setOther(undefined);
    setAgreed(false);
  }

  return (
    <Form
      submit={t`Save`}
      onSubmit={save}
      onCancel={() => (!draft.exists || confirm(t`Discard your changes?`)) && finish()}
    >
      {other && (
        <div className="notice">
          <p role="alert">
            {t`This post was changed while you were editing it, so your text is not saved yet. It now reads:`}
          </p>
          <p className="plain other-text" dir="auto" tabIndex={0}>
            {other.body}
          </p>
          <button type="button" className="text-button" onClick={() => startFrom(other)}>
            {t`Start again from this text`}
          </button>
        </div>
      )}
      <Editor
        label={t`Text of the post`}
        draft={{ ...draft, change: (part) => draft.change({ ...part, editOf }) }}
        autoFocus
      />
      {other && (
        <Checkbox
          label={t`Replace that text with mine`}
          hint={t`First copy over any changes that should stay.`}
          name="replace"
          required
          checked={isAgreed}
          onChange={({ target }) => setAgreed(target.checked)}
        />
      )}
    </Form>
  );
}
