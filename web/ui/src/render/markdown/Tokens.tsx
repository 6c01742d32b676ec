// Turns Markdown's tokens into elements. Nothing in them is ever read as HTML.

import { Image, Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens as Marked } from "marked";
import { createContext, createElement, type ReactNode, use } from "react";
import { useText } from "../../text/text";
import { Scroller } from "../Card";
import { CodeBlock } from "../CodeBlock";
import { LazyDiagram, LazyFormula } from "../lazy";
import { renderText } from "../text";
import { decodeEntities } from "./entities";
import type { MathToken } from "./lex";
import { Link } from "./Link";
import { OwnImage } from "./OwnImage";
import styles from "./prose.module.css";

/** Whether more of this block may yet arrive. */
export const IsGrowing = createContext(false);
const IsInLink = createContext(false);

export function Tokens({ tokens }: { tokens: Token[] }): ReactNode {
  // The lexer has one extension, so these are all the tokens that it makes.
  return (tokens as (MarkedToken | MathToken)[]).map((token, index) => (
    <One key={index} token={token} />
  ));
}

function One({ token }: { token: MarkedToken | MathToken }): ReactNode {
  const inner = "tokens" in token && token.tokens && <Tokens tokens={token.tokens} />;
  switch (token.type) {
    case "text":
      return inner || decodeEntities(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className={styles.plain}>{token.text.trimEnd()}</p> : token.text;
    case "paragraph":
      return <div className={styles.paragraph}>{inner}</div>;
    case "heading":
      // The page has the only first-level heading.
      return createElement(
        `h${Math.min(token.depth + 1, 6)}`,
        { className: styles.heading },
        inner,
      );
    case "blockquote":
      return <blockquote className={styles.quote}>{inner}</blockquote>;
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, inner);
    case "br":
    case "hr":
      return createElement(token.type);
    case "codespan":
      return <code className={styles.codespan}>{token.text}</code>;
    case "link":
    case "image":
      return <Reference token={token} />;
    case "list":
      return <List token={token} />;
    case "checkbox":
      return <Checkbox isChecked={token.checked} />;
    case "table":
      return <Table token={token} />;
    case "code":
      return <Fence token={token} />;
    case "math":
      return <LazyFormula tex={token.text} isDisplay={token.isDisplay} />;
    default:
      return null;
  }
}

/** An image from elsewhere is a link to itself, since fetching it would tell its host what the model chose. */
function Reference({ token }: { token: Marked.Link | Marked.Image }): ReactNode {
  const words = useText(renderText);
  const isVerbatim = token.type === "link" && token.autolink;
  const label = (
    <IsInLink value>
      {token.type === "image" && (
        <Image role="img" aria-label={words.image} className={styles.image} />
      )}
      {isVerbatim || !token.text ? token.text || token.href : <Tokens tokens={token.tokens} />}
    </IsInLink>
  );
  const href = isVerbatim ? token.href : decodeEntities(token.href);
  const link = use(IsInLink) ? label : <Link href={href}>{label}</Link>;
  if (token.type === "link") return link;
  return (
    <OwnImage href={href} alt={token.text}>
      {link}
    </OwnImage>
  );
}

function List({ token }: { token: Marked.List }): ReactNode {
  const items = token.items.map((item, index) => (
    <li key={index} className={item.task ? styles.task : undefined}>
      <Tokens tokens={item.tokens} />
    </li>
  ));
  const start = token.start === "" ? undefined : token.start;
  return createElement(token.ordered ? "ol" : "ul", { className: styles.list, start }, items);
}

function Checkbox({ isChecked }: { isChecked: boolean }): ReactNode {
  const { step } = useText(renderText);
  const Icon = isChecked ? SquareCheck : Square;
  return (
    <Icon
      role="img"
      aria-label={isChecked ? step.completed : step.pending}
      className={styles.checkbox}
      data-checked={isChecked || undefined}
    />
  );
}

function Table({ token }: { token: Marked.Table }): ReactNode {
  const row = (cells: Marked.TableCell[], tag: "th" | "td") =>
    cells.map(({ align, tokens }, key) =>
      createElement(tag, { key, style: { textAlign: align } }, <Tokens tokens={tokens} />),
    );
  return (
    <Scroller label={useText(renderText).table} className={styles.tableFrame}>
      <table className={styles.table}>
        <thead>
          <tr>{row(token.header, "th")}</tr>
        </thead>
        <tbody>
          {token.rows.map((cells, index) => (
            <tr key={index}>{row(cells, "td")}</tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

function Fence({ token }: { token: Marked.Code }): ReactNode {
  const language = token.lang?.split(/[\s,{]/, 1)[0];
  const isOpen = use(IsGrowing) && !/\n *(```+|~~~+)\s*$/.test(token.raw);
  if (language === "mermaid" && !isOpen) return <LazyDiagram source={token.text} />;
  if (language === "math" && !isOpen) return <LazyFormula tex={token.text} isDisplay />;
  return <CodeBlock code={token.text} language={language} />;
}
