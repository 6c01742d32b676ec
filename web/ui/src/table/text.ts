import { defineText } from "../text/text";

export const text = defineText(
  {
    sheets: "Sheets",
    notes: "How it was read",
    filter: "Filter, then Enter",
    filterIn: "Column to filter",
    allColumns: "All columns",
    sorting: "Finding the rows…",
    rows: (count: number): string => (count === 1 ? "1 row" : `${count.toLocaleString("en")} rows`),
    matching: (count: number, of: number) =>
      `${count.toLocaleString("en")} of ${of.toLocaleString("en")} rows`,
  },
  {
    sheets: "Hojas",
    notes: "Cómo se leyó",
    filter: "Filtra y pulsa Intro",
    filterIn: "Columna que filtrar",
    allColumns: "Todas las columnas",
    sorting: "Buscando las filas…",
    rows: (count) => (count === 1 ? "1 fila" : `${count.toLocaleString("es")} filas`),
    matching: (count, of) => `${count.toLocaleString("es")} de ${of.toLocaleString("es")} filas`,
  },
);
