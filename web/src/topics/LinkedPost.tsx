import { t } from "@lingui/core/macro";
import { useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { paths } from "../ui/paths";
import { attempt } from "../ui/toasts";

const Place = graphql(`
  query PlaceOfPost($id: ID!) {
    node(id: $id) {
      __typename
      id
      ... on Post {
        topic {
          id
        }
      }
    }
  }
`);

/** For a link to a post that its topic does not show: follows it to where it is, or says so. */
export function LinkedPost({ postId, topicId }: { postId: string; topicId: string }) {
  const { fetch } = useSession();
  const [isGone, setGone] = useState(false);

  useEffect(() => {
    let isWanted = true;
    void attempt(async () => {
      const { node } = await fetch(Place, { id: postId });
      if (!isWanted) return;
      if (node?.__typename !== "Post") setGone(true);
      else if (node.topic.id !== topicId)
        navigate(paths.post(node.topic, postId), { replace: true });
    });
    return () => void (isWanted = false);
  }, [fetch, postId, topicId]);

  return (
    isGone && (
      <p className="notice" role="status">
        {t`The post that this link leads to was deleted, or is where you cannot see it.`}
      </p>
    )
  );
}
