import { PostFields, type Post } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Form } from "../ui/Form";
import type { DraftHandle } from "./drafts";
import { Editor } from "./Editor";

const Edit = graphql(
  `
    mutation EditPost($input: EditPostInput!) {
      editPost(input: $input) {
        post {
          ...PostFields
        }
      }
    }
  `,
  [PostFields],
);

export function EditPost({
  post,
  draft,
  onDone,
}: {
  post: Post;
  draft: DraftHandle;
  onDone: () => void;
}) {
  const { mutate } = useSession();
  const finish = () => {
    draft.clear();
    onDone();
  };
  const save = async () => {
    await mutate(Edit, { input: { postId: post.id, body: draft.body } });
    finish();
  };
  return (
    <Form
      submit="Save"
      onSubmit={save}
      onCancel={() => (!draft.exists || confirm("Discard your changes?")) && finish()}
    >
      <Editor label="Text of the post" draft={draft} autoFocus />
    </Form>
  );
}
