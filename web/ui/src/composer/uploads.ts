// Uploads images and tables as soon as they are added to a draft.

import { create } from "zustand";
import { api, call } from "../api/client";
import type { Image } from "../api/schema";
import { describeError } from "../state/toasts";
import { ingest, isTable, MAX_TABLE_BYTES, TABLE_ENDINGS } from "../table/ingest";
import { formatBytes } from "../text/format";
import { currentText } from "../text/text";
import { type Attachment, draftOf, onceOwnerIsKnown, withoutRepeats } from "./draft";
import { refuse, useComposer } from "./state";
import { text } from "./text";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
export const ACCEPTED = [...IMAGE_TYPES, ...TABLE_ENDINGS].join();
const MAX_IMAGES = 8;
const MAX_IMAGE_BYTES = 32 << 20;

export interface Upload {
  id: number;
  owner: string;
  file: File;
  request: AbortController;
  /** Of reading a table, from 0 to 1. */
  progress?: number;
}

export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

let lastId = 0;

export function attachFiles(owner: string, files: File[]): void {
  if (!owner) return onceOwnerIsKnown((known) => attachFiles(known, files));
  const words = currentText(text);
  const accepted: Upload[] = [];
  const refusals: string[] = [];
  const room = MAX_IMAGES - draftOf(owner).getState().images.length - uploadsOf(owner).length;
  for (const file of files) {
    const reason = isTable(file)
      ? file.size > MAX_TABLE_BYTES && words.tooLarge(`${MAX_TABLE_BYTES >> 20} MiB`)
      : (!IMAGE_TYPES.includes(file.type) && words.notAnImage) ||
        (file.size > MAX_IMAGE_BYTES && words.tooLarge(formatBytes(MAX_IMAGE_BYTES))) ||
        (accepted.length >= room && words.tooManyImages(MAX_IMAGES));
    if (reason) refusals.push(words.notAttached(file.name, reason));
    else accepted.push({ id: ++lastId, owner, file, request: new AbortController() });
  }
  refuse(...refusals);
  useUploads.setState(({ uploads }) => ({ uploads: [...uploads, ...accepted] }));
  // One after another, so that they keep the order that a prompt may refer to.
  void accepted.reduce((before, next) => before.then(() => upload(next)), Promise.resolve());
}

/** Images of a prompt that was sent, as a draft holds them. */
export function asAttachments(images: Image[]): Attachment[] {
  return images.map(({ hash }, index) => ({ hash, name: currentText(text).image(index + 1) }));
}

export function isUploading(owner: string): boolean {
  return uploadsOf(owner).length > 0;
}

export function dropUpload(dropped: Upload): void {
  dropped.request.abort();
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.filter(({ id }) => id !== dropped.id),
  }));
}

function uploadsOf(owner: string): Upload[] {
  return useUploads.getState().uploads.filter((upload) => upload.owner === owner);
}

async function upload(started: Upload): Promise<void> {
  const { file, request } = started;
  try {
    await (isTable(file) ? addTable : addImage)(started);
  } catch (error) {
    if (request.signal.aborted) return;
    const refusal = currentText(text).notAttached(file.name, describeError(error));
    refuse(...useComposer.getState().refusals, refusal);
  }
  dropUpload(started);
}

async function addImage({ owner, file, request }: Upload): Promise<void> {
  const { hash } = await call(
    api.POST("/api/blobs", {
      body: file,
      bodySerializer: () => file,
      headers: { "Content-Type": file.type },
      signal: request.signal,
    }),
  );
  draftOf(owner).setState(({ images }) => ({
    images: withoutRepeats([...images, { hash, name: file.name }]),
  }));
}

async function addTable({ id, owner, file, request }: Upload): Promise<void> {
  const { sha256, name } = await ingest(file, request.signal, (progress) =>
    useUploads.setState(({ uploads }) => ({
      uploads: uploads.map((upload) => (upload.id === id ? { ...upload, progress } : upload)),
    })),
  );
  draftOf(owner).setState(({ tables = [] }) => ({
    tables: [...tables.filter((table) => table.sha256 !== sha256), { sha256, name }],
  }));
}
