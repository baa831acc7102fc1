import { t } from "@lingui/core/macro";
import { useViewer } from "../api/hooks";
import { Field } from "../ui/Form";

export function GuestName() {
  const { isMember, author } = useViewer();
  if (isMember) return null;
  return (
    <div className="guest-name">
      <Field
        label={t`Your name`}
        name="guestName"
        placeholder={t`Optional`}
        maxLength={40}
        defaultValue={author?.name}
      />
    </div>
  );
}
