import { readClassFiles } from '../../src/cli/classes.ts';
import { loadClasses } from '../../src/core/java/library.ts';
import type { ClassLibrary, JavaClass } from '../../src/core/java/model.ts';
import { typeText } from '../../src/core/java/type-text.ts';

export const classesAt = (...paths: string[]) => loadClasses(readClassFiles(paths));

// Members that Lombok adds and that have no bearing on how a class is stored.
const IGNORED = /^(equals|canEqual|hashCode|toString|builder|\$default\$.*)$/;

/** A model without what tells source from a class file: where it was read, and the order of its methods. */
export function comparable({ file: _file, line: _line, fields, methods, ...rest }: JavaClass) {
  return {
    ...rest,
    fields: fields.map(({ line: _at, ...field }) => field),
    methods: methods
      .filter(({ name }) => !IGNORED.test(name))
      .map(({ name, access, isStatic, parameters, returns }) =>
        [access, isStatic, name, ...[returns, ...parameters].map((type) => typeText(type, String))].join(' '),
      )
      .sort(),
  };
}

/** The classes, and each instance field's initial value; the reasons for unknown ones may differ. */
export const described = (library: ClassLibrary, names: readonly string[]) =>
  names.map((name) => {
    const model = library.get(name)!;
    const fields = model.kind === 'enum' ? [] : model.fields.filter(({ isStatic }) => !isStatic);
    const initial = fields.map((field) => library.initialValue(name, field.name));
    return { ...comparable(model), initial: initial.map((each) => (each.known ? each : 'unknown')) };
  });

/** One JVM compiles every case, each line of its input being the arguments of one run of javac. */
export const COMPILE_EACH_LINE = `class Compile { public static void main(String[] args) throws Exception {
  for (String line : new String(System.in.readAllBytes()).split("\\n"))
    if (javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, line.split("\\t")) != 0) System.exit(1);
} }`;
