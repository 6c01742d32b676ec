// The words of the Data page.

import { defineText } from "../../text/text";

export const dataText = defineText(
  {
    backup: "Backup",
    backupDescription: "Every session in one file. It is not redacted, so keep it private.",
    download: "Download a backup",
    importDescription: "From a session log or a backup. Importing a file twice changes nothing.",
    import: "Import…",
    collect: "Erase what is no longer needed",
    collectDescription:
      "Deleted sessions and expired snapshots stay on the disk until they are erased.",
    measure: "Show what would go",
    measuring: "Measuring…",
    onDisk: "On the disk now",
    deleted: "Deleted, to erase",
    forgotten: "Forgotten memories, to erase",
    unused: "Unused content, to erase",
    expired: "Expired snapshots, to erase",
    kept: "Kept",
    sessions: (sessions: number, events: number) =>
      `${sessions} ${sessions === 1 ? "session" : "sessions"}, ${events.toLocaleString("en")} events`,
    erase: "Erase for good",
    erasing: "Erasing…",
    erased: (before: string, after: string) => `Erased. It took ${before}, and now takes ${after}.`,
  },
  {
    backup: "Copia de seguridad",
    backupDescription: "Todas las sesiones en un archivo. No se censura nada: no lo compartas.",
    download: "Descargar una copia",
    importDescription: "De un registro o de una copia. Importar dos veces lo mismo no cambia nada.",
    import: "Importar…",
    collect: "Borrar lo que ya no hace falta",
    collectDescription:
      "Las sesiones eliminadas y las instantáneas caducadas siguen en el disco hasta que se borran.",
    measure: "Ver qué se borraría",
    measuring: "Midiendo…",
    onDisk: "Ahora en el disco",
    deleted: "Eliminado, por borrar",
    forgotten: "Recuerdos olvidados, por borrar",
    unused: "Contenido sin uso, por borrar",
    expired: "Instantáneas caducadas, por borrar",
    kept: "Se conserva",
    sessions: (sessions, events) =>
      `${sessions} ${sessions === 1 ? "sesión" : "sesiones"}, ${events.toLocaleString("es")} eventos`,
    erase: "Borrar para siempre",
    erasing: "Borrando…",
    erased: (before, after) => `Borrado. Ocupaba ${before} y ahora ocupa ${after}.`,
  },
);
