import { t } from "@lingui/core/macro";
import { AtSign, Bold, Code, Italic, Link, List, Paperclip, Quote } from "lucide-react";
import {
  useImperativeHandle,
  useRef,
  useState,
  type KeyboardEvent,
  type Ref,
  type SyntheticEvent,
} from "react";
import { flushSync } from "react-dom";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { Prose } from "../ui/Prose";
import { Loaded } from "../ui/states";
import { RemotePictures, useAttachments, useUploadRules } from "./attachments";
import type { DraftHandle } from "./drafts";
import { emphasise } from "./emphasis";
import {
  code,
  mention,
  mentionBefore,
  prefixLines,
  wrap,
  type Edit,
  type Selected,
} from "./markdown";
import { useSuggestions } from "./suggestions";

const PreviewQuery = graphql(`
  query Preview($body: String!) {
    preview(body: $body)
  }
`);

const tools = () => [
  { label: t`Bold`, icon: Bold, key: "b", edit: emphasise("**", t`bold`) },
  { label: t`Italic`, icon: Italic, key: "i", edit: emphasise("*", t`italic`) },
  { label: t`Link`, icon: Link, key: "k", edit: wrap("[", "](https://)", t`text`) },
  { label: t`Quotation`, icon: Quote, edit: prefixLines("> ") },
  { label: t`Code`, icon: Code, edit: code },
  { label: t`List`, icon: List, edit: prefixLines("- ") },
  { label: t`Mention`, icon: AtSign, edit: wrap("@", "", "") },
];

export type EditorHandle = { focus: () => void };
type Props = { label: string; draft: DraftHandle; autoFocus?: boolean; ref?: Ref<EditorHandle> };

/** Markdown, with a preview. It sits in a `Form`, which Ctrl+Enter submits. */
export function Editor({ label, draft, autoFocus, ref }: Props) {
  const area = useRef<HTMLTextAreaElement>(null);
  const [isPreview, setPreview] = useState(false);
  const [caret, setCaret] = useState(0);
  const [isDropping, setDropping] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const canUpload = useUploadRules()?.viewer.canUpload;
  const attachments = useAttachments(area, (body) => draft.change({ body }));

  function takeFiles(event: SyntheticEvent, { files }: DataTransfer) {
    if (!files.length) return;
    event.preventDefault();
    void attachments.add(files);
  }

  useImperativeHandle(ref, () => ({
    focus() {
      flushSync(() => setPreview(false));
      const input = area.current!;
      input.focus({ preventScroll: true });
      input.selectionStart = input.value.length;
      input.scrollTop = input.scrollHeight;
    },
  }));

  function apply(edit: (selected: Selected) => Edit) {
    const input = area.current!;
    const { start, end, insert, select } = edit({
      text: input.value,
      start: input.selectionStart,
      end: input.selectionEnd,
    });
    input.focus();
    input.setSelectionRange(start, end);
    // Deprecated, yet the only way to edit that keeps the browser's undo history.
    document.execCommand("insertText", false, insert);
    if (select) input.setSelectionRange(start + select[0], start + select[1]);
  }

  const prefix = isPreview ? "" : (mentionBefore(draft.body.slice(0, caret)) ?? "");
  const suggestions = useSuggestions(prefix, ({ name }) =>
    apply(({ end }) => ({ start: end - prefix.length - 1, end, insert: mention(name) })),
  );

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    suggestions.input.onKeyDown(event);
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    // On a layout without Latin letters, such as the Russian, a key goes by its place.
    const pressed = /^[ -~]+$/.test(event.key) ? event.key : event.code.slice(3).toLowerCase();
    const tool = tools().find(({ key }) => key === pressed);
    if (tool) apply(tool.edit);
    else if (event.key === "Enter") event.currentTarget.form!.requestSubmit();
    else return;
    event.preventDefault();
  }

  return (
    <div
      className="editor"
      data-dropping={isDropping}
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setDropping(true);
      }}
      onDragLeave={() => setDropping(false)}
      onDrop={(event) => {
        setDropping(false);
        takeFiles(event, event.dataTransfer);
      }}
    >
      <div className="editor-bar">
        <div className="segments">
          <button type="button" aria-pressed={!isPreview} onClick={() => setPreview(false)}>
            {t`Write`}
          </button>
          <button type="button" aria-pressed={isPreview} onClick={() => setPreview(true)}>
            {t`Preview`}
          </button>
        </div>
        {!isPreview && (
          <div className="tools">
            {tools().map(({ label, icon: Icon, edit }) => (
              <button
                key={label}
                type="button"
                className="button icon quiet"
                aria-label={label}
                title={label}
                onClick={() => apply(edit)}
              >
                <Icon />
              </button>
            ))}
            {canUpload && (
              <button
                type="button"
                className="button icon quiet"
                aria-label={t`Add a picture or a file`}
                title={t`Add a picture or a file`}
                onClick={() => picker.current!.click()}
              >
                <Paperclip />
              </button>
            )}
          </div>
        )}
      </div>
      <textarea
        {...suggestions.input}
        ref={area}
        name="body"
        dir="auto"
        aria-label={label}
        placeholder={t`Write in Markdown`}
        hidden={isPreview}
        required={!isPreview}
        autoFocus={autoFocus}
        value={draft.body}
        onChange={({ target }) => {
          draft.change({ body: target.value });
          setCaret(target.selectionEnd);
        }}
        onSelect={(event) => setCaret(event.currentTarget.selectionEnd)}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          // Office programs add a picture of the text that was copied.
          const { types } = event.clipboardData;
          const isText = types.includes("text/plain") && types.includes("text/html");
          if (!isText) takeFiles(event, event.clipboardData);
        }}
      />
      {/* With no `accept`, a phone offers its camera, its photos and its files. */}
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void attachments.add(target.files ?? []);
          target.value = "";
        }}
      />
      {suggestions.list}
      {isPreview && (
        <div className="preview" tabIndex={0}>
          {draft.body.trim() ? (
            <Preview body={draft.body} />
          ) : (
            <p className="meta">{t`Nothing to preview yet.`}</p>
          )}
        </div>
      )}
      {attachments.list}
      <RemotePictures body={draft.body} />
    </div>
  );
}

function Preview({ body }: { body: string }) {
  const query = useQuery({
    query: PreviewQuery,
    variables: { body },
    requestPolicy: "cache-first",
  });
  return <Loaded query={query}>{({ preview }) => <Prose html={preview} />}</Loaded>;
}
