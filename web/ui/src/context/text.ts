// The words of the Context tab.

import { defineText } from "../text/text";

export const text = defineText(
  {
    context: "Context",
    empty: "The context is empty until the first prompt.",
    about: (tokens: string) => `About ${tokens} tokens`,
    ofWindow: (share: string, window: string) => `${share} of ${window}`,
    modes: {
      off: (_: string, waiting: string) =>
        `The Governor is off. Outdated results take ${waiting} tokens.`,
      shadow: (saved: string, waiting: string) =>
        `The Governor only measures. It would have saved ${saved} tokens. Outdated results still take ${waiting}.`,
      on: (saved: string, waiting: string) =>
        `The Governor is on. It has saved ${saved} tokens. Outdated results still take ${waiting}.`,
    },
    keeps: (count: number) => `Instructions that a compaction keeps word for word: ${count}.`,
    change: "Settings",
    onlyOutdated: "Only outdated results",
    segment: "Segment",
    why: "Why it is there",
    kinds: {
      system: "System",
      tools: "Tools",
      context: "Context",
      checkpoint: "Summary",
      prompt: "Prompt",
      reply: "Reply",
      result: "Result",
      remark: "Remark",
    },
    reasons: {
      standing: "In every request",
      users_words: "Your words are never elided",
      summary: "Stands for the earlier conversation",
      recent: "Of the latest turns",
      newest_of_file: "The newest read of its file",
      outdated: "Kept until a compaction",
      history: "Kept until a compaction",
    },
    states: { stubbed: "stub", shadow: "would be a stub", waiting: "outdated" },
    elisions: {
      superseded_read: "The file was read again or rewritten later",
      duplicate_search: "A later search gave the same result",
      stale_bg_output: "A later poll of the task has all of this",
      unknown: "A later result replaces it",
    },
    used: "the agent then changed the file",
  },
  {
    context: "Contexto",
    empty: "El contexto está vacío hasta el primer mensaje.",
    about: (tokens) => `Unos ${tokens} tokens`,
    ofWindow: (share, window) => `${share} de ${window}`,
    modes: {
      off: (_, waiting) =>
        `El regulador está apagado. Los resultados obsoletos ocupan ${waiting} tokens.`,
      shadow: (saved, waiting) =>
        `El regulador solo mide. Habría ahorrado ${saved} tokens. Los resultados desfasados aún ocupan ${waiting}.`,
      on: (saved, waiting) =>
        `El regulador está encendido. Ahorra ${saved} tokens. Los resultados desfasados aún ocupan ${waiting}.`,
    },
    keeps: (count) => `Instrucciones que una compactación conserva literalmente: ${count}.`,
    change: "Ajustes",
    onlyOutdated: "Solo los resultados obsoletos",
    segment: "Segmento",
    why: "Por qué está",
    kinds: {
      system: "Sistema",
      tools: "Herramientas",
      context: "Contexto",
      checkpoint: "Resumen",
      prompt: "Mensaje",
      reply: "Respuesta",
      result: "Resultado",
      remark: "Aviso",
    },
    reasons: {
      standing: "Va en cada petición",
      users_words: "Tus palabras nunca se abrevian",
      summary: "Sustituye a la conversación anterior",
      recent: "Es de los últimos turnos",
      newest_of_file: "La lectura más reciente de su archivo",
      outdated: "Se conserva hasta compactar",
      history: "Se conserva hasta compactar",
    },
    states: { stubbed: "abreviado", shadow: "se abreviaría", waiting: "obsoleto" },
    elisions: {
      superseded_read: "El archivo se volvió a leer o se reescribió",
      duplicate_search: "Una búsqueda posterior dio lo mismo",
      stale_bg_output: "Una consulta posterior de la tarea lo incluye",
      unknown: "Un resultado posterior lo sustituye",
    },
    used: "después el agente cambió el archivo",
  },
);
