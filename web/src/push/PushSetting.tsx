import { t } from "@lingui/core/macro";
import { useState } from "react";
import { useSession } from "../api/session";
import { Checkbox } from "../ui/Form";
import { Section } from "../ui/Section";
import { attempt } from "../ui/toasts";
import { canPush, isOnFor, turnOff, turnOn } from "./device";

export function PushSetting() {
  const { viewer } = useSession();
  // What was chosen, until it holds or has failed.
  const [wanted, setWanted] = useState<boolean>();
  const [hasNoService, setHasNoService] = useState(false);

  async function change(isOn: boolean) {
    setWanted(isOn);
    setHasNoService(false);
    await attempt(() =>
      (isOn ? turnOn(viewer.id) : turnOff()).catch((error) => {
        if (!(error instanceof DOMException)) throw error;
        setHasNoService(true);
      }),
    );
    setWanted(undefined);
  }

  const obstacle = !canPush
    ? t`This browser takes no pushes from here. On an iPhone or iPad, add the forum to the home screen and open it there.`
    : Notification.permission === "denied"
      ? t`This browser blocks the forum's notifications. Allow them in its settings for this site.`
      : hasNoService &&
        t`This browser could not reach its push service. Private windows have none.`;
  return (
    <Section title={t`Push notifications`} about={t`For this device, until you log out.`}>
      <Checkbox
        label={t`Notify me on this device`}
        hint={t`Of mentions, of what you watch and of private messages, unless you have read them.`}
        name="push"
        disabled={!canPush}
        checked={wanted ?? isOnFor(viewer.id)}
        onChange={({ target }) => wanted === undefined && change(target.checked)}
      />
      {obstacle && (
        <p className="notice" role="status">
          {obstacle}
        </p>
      )}
    </Section>
  );
}
