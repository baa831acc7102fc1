import { t } from "@lingui/core/macro";
import { ReadmarkError } from "@readmark/client";
import { X } from "lucide-react";
import { useEffect, useRef, useState, type RefObject } from "react";
import { useQuery } from "urql";
import { messageOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { readmark } from "../api/readmark";

const Rules = graphql(`
  query UploadRules {
    viewer {
      id
      canUpload
    }
    site {
      uploadBytes
      pictureHosts
    }
  }
`);

type Attachment = { file: File; stop: AbortController; share: number; error?: unknown };

export const useUploadRules = () =>
  useQuery({ query: Rules, requestPolicy: "cache-first" })[0].data;

/** Spares a slow line the sending of what would be refused. */
export function checkSize(file: File, mostBytes = Infinity) {
  if (file.size <= mostBytes) return;
  const megabytes = Math.floor(mostBytes / 2 ** 20);
  const extensions = { code: "BAD_INPUT", reason: "FILE_TOO_LARGE", megabytes };
  throw new ReadmarkError([{ message: extensions.reason, extensions }]);
}

/** Uploads files one after another, and writes each into the text where it was added. */
export function useAttachments(
  area: RefObject<HTMLTextAreaElement | null>,
  onChange: (body: string) => void,
) {
  const rules = useUploadRules();
  const [listed, setListed] = useState<Attachment[]>([]);
  const change = useRef(onChange);
  useEffect(() => void (change.current = onChange));

  const replace = (stop: AbortController, part?: Partial<Attachment>) =>
    setListed((all) =>
      all.flatMap((each) => (each.stop !== stop ? each : part ? { ...each, ...part } : [])),
    );

  /** Returns the text up to the end of what it wrote. The writer may have typed on meanwhile. */
  function write(markdown: string, before: string) {
    const input = area.current!;
    const at = input.value.startsWith(before) ? before.length : input.value.length;
    const text = `${at && input.value[at - 1] !== "\n" ? "\n" : ""}${markdown}\n`;
    input.setRangeText(text, at, at, input.selectionEnd === at ? "end" : "preserve");
    change.current(input.value);
    return input.value.slice(0, at + text.length);
  }

  async function add(files: Iterable<File>) {
    const added = [...files].map((file) => ({ file, stop: new AbortController(), share: 0 }));
    setListed((all) => [...all, ...added]);
    let before = area.current!.value.slice(0, area.current!.selectionEnd);
    for (const { file, stop } of added) {
      try {
        checkSize(file, rules?.site.uploadBytes);
        const onProgress = (share: number) => replace(stop, { share });
        const { markdown } = await readmark.upload(file, { signal: stop.signal, onProgress });
        if (!area.current) return;
        before = write(markdown, before);
        replace(stop);
      } catch (error) {
        replace(stop, { error });
      }
    }
  }

  function remove({ stop }: Attachment) {
    stop.abort();
    replace(stop);
  }

  const list = listed.map((each, index) => (
    <AttachmentRow
      key={index}
      attachment={each}
      onRemove={() => remove(each)}
      onRetry={() => [remove(each), add([each.file])]}
    />
  ));
  return { add, list };
}

type RowProps = { attachment: Attachment; onRemove: () => void; onRetry: () => void };

function AttachmentRow({ attachment: { file, share, error }, onRemove, onRetry }: RowProps) {
  return (
    <div className="attachment">
      <bdi>{file.name}</bdi>
      {error ? (
        <>
          <span role="alert">{messageOf(error)}</span>
          <button type="button" className="button quiet" onClick={onRetry}>
            {t`Try again`}
          </button>
        </>
      ) : (
        <>
          <progress aria-label={t`Uploading ${file.name}`} value={share < 1 ? share : undefined} />
          {/* It keeps the form from being sent without the file. */}
          <input
            aria-label={t`Upload under way`}
            tabIndex={-1}
            ref={(input) => input?.setCustomValidity(t`Wait for the upload, or cancel it.`)}
          />
        </>
      )}
      <button
        type="button"
        className="button icon quiet"
        aria-label={error ? t`Dismiss` : t`Cancel the upload`}
        onClick={onRemove}
      >
        <X />
      </button>
    </div>
  );
}

/** Says what will become of pictures on other hosts. */
export function RemotePictures({ body }: { body: string }) {
  const shown = useUploadRules()?.site.pictureHosts ?? [];
  const hosts = [...body.matchAll(/!\[[^[\]]*\]\(<?(https?):\/\/([^\s/?#)>]+)/gi)]
    .map(([, scheme, host]) => [scheme!.toLowerCase(), host!.toLowerCase()] as const)
    .filter(([scheme, host]) => scheme !== "https" || !shown.includes(host))
    .map(([, host]) => host);
  return (
    hosts.length > 0 && (
      <p className="attachment" role="status">
        {t`Pictures on ${[...new Set(hosts)].join(", ")} will be links, because loading one tells its owner who read this. Upload a picture to show it.`}
      </p>
    )
  );
}
