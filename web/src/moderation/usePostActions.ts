import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { toast } from "../ui/toasts";

const Approve = graphql(`
  mutation Approve($id: ID!) {
    approvePost(input: { postId: $id }) {
      post {
        id
      }
    }
  }
`);
const Delete = graphql(`
  mutation DeletePost($id: ID!) {
    deletePost(input: { postId: $id }) {
      deletedId
    }
  }
`);
const Restore = graphql(`
  mutation Restore($id: ID!) {
    restorePost(input: { postId: $id }) {
      post {
        id
      }
    }
  }
`);

export function usePostActions() {
  const { mutate, refetchAll } = useSession();
  const restore = (id: string) => mutate(Restore, { id }).then(refetchAll);
  return {
    restore,
    approve: (id: string) => mutate(Approve, { id }).then(refetchAll),
    async remove({ id, opensTopic }: { id: string; opensTopic: boolean }) {
      await mutate(Delete, { id }).then(refetchAll);
      toast(`The ${opensTopic ? "topic" : "post"} is deleted.`, () => restore(id));
    },
  };
}
