import { useRef, useState, type ReactNode } from "react";
import { readmark } from "../api/readmark";
import { checkSize, useUploadRules } from "../writing/attachments";
import { Action } from "./Action";
import { attempt } from "./toasts";

type Props = {
  labels: { file: string; choose: string; remove: string };
  isSet: boolean;
  /** Takes an upload's url, or null to remove the picture. */
  save: (url: string | null) => Promise<unknown>;
  children: ReactNode;
};

/** A picture, with buttons that replace and remove it. */
export function PictureField({ labels, isSet, save, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [isBusy, setBusy] = useState(false);
  const rules = useUploadRules();

  async function replace(file: File) {
    setBusy(true);
    await attempt(async () => {
      checkSize(file, rules?.site.uploadBytes);
      await save((await readmark.upload(file)).url);
    });
    setBusy(false);
  }

  return (
    <div className="picture-field">
      {children}
      <input
        ref={input}
        type="file"
        accept="image/*,.heic"
        aria-label={labels.file}
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void replace(target.files[0]);
          target.value = "";
        }}
      />
      <button
        type="button"
        className="button"
        aria-busy={isBusy}
        onClick={() => input.current!.click()}
      >
        {labels.choose}
      </button>
      {isSet && (
        <Action className="button quiet" run={() => save(null)}>
          {labels.remove}
        </Action>
      )}
    </div>
  );
}
