import { t } from "@lingui/core/macro";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { Avatar } from "../ui/Person";
import { PictureField } from "../ui/PictureField";

const SetAvatar = graphql(`
  mutation SetAvatar($url: String) {
    setAvatar(input: { url: $url }) {
      viewer {
        id
        author {
          id
          avatarUrl
        }
      }
    }
  }
`);

export function AvatarSetting() {
  const author = useViewer().author!;
  const { mutate } = useSession();
  return (
    <PictureField
      labels={{
        file: t`File of the avatar`,
        choose: t`Choose the avatar`,
        remove: t`Remove the avatar`,
      }}
      isSet={Boolean(author.avatarUrl)}
      save={(url) => mutate(SetAvatar, { url })}
    >
      <Avatar author={author} size="large" />
    </PictureField>
  );
}
