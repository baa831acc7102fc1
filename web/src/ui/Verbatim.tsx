/** Someone's own text in a `<Trans>`, which would read tags in a plain value. */
export const Verbatim = ({ text }: { text: string | null | undefined }) => <bdi>{text}</bdi>;
