// An image that lies beside the document that names it. No other is ever fetched.

import { createContext, type ReactNode, use, useId, useState } from "react";
import useSWRImmutable from "swr/immutable";
import styles from "./prose.module.css";
import { fileTarget } from "./target";

export interface Shelf {
  /** Where the document is on it. */
  folder: string;
  urlOf(path: string): Promise<string | undefined> | string | undefined;
}

/** Absent in a conversation. */
export const ImageShelf = createContext<Shelf | undefined>(undefined);

interface Props {
  href: string;
  alt: string;
  /** What stands in for it. */
  children: ReactNode;
}

export function OwnImage({ href, alt, children }: Props): ReactNode {
  const shelf = use(ImageShelf);
  const path = shelf && fileTarget(href, "/", shelf.folder)?.path;
  const key = ["link", useId(), path];
  const { data: url } = useSWRImmutable(path ? key : null, () => shelf?.urlOf(path ?? ""));
  const [broken, setBroken] = useState<string>();
  if (!url || url === broken) return children;
  return <img src={url} alt={alt} className={styles.picture} onError={() => setBroken(url)} />;
}
