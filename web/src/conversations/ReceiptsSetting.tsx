import { t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Checkbox } from "../ui/Form";
import { attempt } from "../ui/toasts";

const Setting = graphql(`
  query ReceiptsSetting {
    viewer {
      id
      allowReadReceipts
    }
  }
`);
const Update = graphql(`
  mutation AllowReceipts($allow: Boolean!) {
    updateSettings(input: { allowReadReceipts: $allow }) {
      viewer {
        id
        allowReadReceipts
      }
    }
  }
`);

export function ReceiptsSetting() {
  const { mutate } = useSession();
  const [{ data }] = useQuery({ query: Setting });
  return (
    <Checkbox
      label={t`Let others see when I have read their messages`}
      hint={t`Turning it on shows no earlier read. Turning it off removes your read times for good.`}
      name="allowReadReceipts"
      disabled={!data}
      checked={data?.viewer.allowReadReceipts ?? false}
      onChange={({ target: { checked } }) => attempt(() => mutate(Update, { allow: checked }))}
    />
  );
}
