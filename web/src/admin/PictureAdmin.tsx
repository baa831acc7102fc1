import { t } from "@lingui/core/macro";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { Checkbox, Field, type Values } from "../ui/Form";
import { PictureField } from "../ui/PictureField";
import { SiteForm, UpdateSite, type Site } from "./SiteForm";

const pictureLabels = () => ({
  logo: {
    file: t`File of the logo`,
    choose: t`Choose the logo`,
    remove: t`Remove the logo`,
    shown: t`The logo`,
  },
  icon: {
    file: t`File of the icon`,
    choose: t`Choose the icon`,
    remove: t`Remove the icon`,
    shown: t`The icon`,
  },
});

export function PictureAdmin({ site }: { site: Site }) {
  const { mutate, refetchAll } = useSession();
  const { site: now } = useViewer();
  const read = ({ text, isOn }: Values) => ({
    guestsUpload: isOn("guestsUpload"),
    pictureHosts: text("pictureHosts").match(/[^\s,]+/g) ?? [],
  });
  return (
    <>
      {(["logo", "icon"] as const).map((noun) => {
        const labels = pictureLabels()[noun];
        const address = now[`${noun}Url`];
        async function save(url: string | null) {
          await mutate(UpdateSite, { input: { [`${noun}Url`]: url ?? "" } });
          refetchAll();
        }
        return (
          <PictureField key={noun} labels={labels} isSet={Boolean(address)} save={save}>
            {address && <img src={address} alt={labels.shown} />}
          </PictureField>
        );
      })}
      <SiteForm site={site} submit={t`Save the rules for pictures`} read={read}>
        {({ guestsUpload, pictureHosts }) => (
          <>
            <Checkbox
              label={t`Guests may upload`}
              name="guestsUpload"
              defaultChecked={guestsUpload}
            />
            <Field
              label={t`Hosts whose pictures are shown`}
              name="pictureHosts"
              placeholder="pictures.example.org"
              defaultValue={pictureHosts.join(" ")}
              hint={t`They learn who reads a post, and when. Pictures on other hosts are links.`}
            />
          </>
        )}
      </SiteForm>
    </>
  );
}
