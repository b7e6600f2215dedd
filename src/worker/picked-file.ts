/** A file that the person dropped or picked, with its path from the folder that they gave. */
export interface PickedFile {
  readonly path: string;
  readonly file: File;
}
