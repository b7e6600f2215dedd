package savepointexplorer.probe;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.shaded.asm9.org.objectweb.asm.ClassReader;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Handle;
import org.apache.flink.shaded.asm9.org.objectweb.asm.Opcodes;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.AbstractInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.ClassNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.LineNumberNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodInsnNode;
import org.apache.flink.shaded.asm9.org.objectweb.asm.tree.MethodNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.operators.StreamOperator;

/**
 * Finds the calls with which an operator's code may declare a state after it has opened, which opening it cannot show.
 * It follows every call that the job's classes can make, so where it finds none, the recorded states are all.
 */
final class LazyDeclarations {
    private static final Pattern DECLARING_PARAMETER = Pattern.compile(
            "\\(.*Lorg/apache/flink/[\\w/$]*(StateDescriptor|StateDeclaration|StateStore|TriggerContext|OnMergeContext);.*\\).*");
    /** They call the job's code only through objects that it made, whose methods are followed anyway. */
    private static final Pattern LANGUAGE = Pattern.compile("(scala|kotlin)\\..*");
    private static final int MAX_METHODS = 100_000;

    private final JobLoader loader;
    private final Set<String> ran;
    private final Set<String> forced;
    private final Map<Class<?>, ClassNode> code = new HashMap<>();
    private final Set<Class<?>> objects = new HashSet<>();
    private final List<Runnable> later = new ArrayList<>();
    private final Map<String, MethodInsnNode> virtualCalls = new HashMap<>();
    private final Set<MethodNode> reached = new HashSet<>();
    private final Deque<Runnable> work = new ArrayDeque<>();
    private final List<ObjectNode> found = new ArrayList<>();
    private boolean isOpen;

    /** `ran` names the steps of opening that have been recorded, and `forced` other methods, with their classes. */
    LazyDeclarations(JobLoader loader, Set<String> ran, Set<String> forced) {
        this.loader = loader;
        this.ran = ran;
        this.forced = forced;
    }

    List<ObjectNode> find(Set<Class<?>> parts, boolean isKeyed) {
        boolean reachesState = isKeyed || parts.stream().anyMatch(part -> isJobs(part)
                && (CheckpointedFunction.class.isAssignableFrom(part) || StreamOperator.class.isAssignableFrom(part)));
        if (!reachesState) return found;
        parts.forEach(this::addObject);
        // The opening is followed for the objects and lambdas that it leaves behind.
        finishWork();
        isOpen = true;
        reached.clear();
        virtualCalls.clear();
        work.addAll(later);
        finishWork();
        return reached.size() > MAX_METHODS ? List.of(Problems.of("too-much-code")) : found;
    }

    private void finishWork() {
        while (!work.isEmpty() && reached.size() <= MAX_METHODS) work.poll().run();
    }

    private void whenOpen(Runnable step) {
        (isOpen ? work : later).add(step);
    }

    private boolean isJobs(Class<?> type) {
        return type != null && type.getClassLoader() == loader && !type.isArray() && !LANGUAGE.matcher(type.getName()).matches();
    }

    private ClassNode codeOf(Class<?> type) {
        return code.computeIfAbsent(type, absent -> {
            try (InputStream in = loader.getResourceAsStream(type.getName().replace('.', '/') + ".class")) {
                byte[] bytes = in.readAllBytes();
                // ASM refuses versions newer than itself, though calls are written as they always were.
                bytes[7] = (byte) Math.min(bytes[7], Opcodes.V11);
                ClassNode node = new ClassNode();
                new ClassReader(bytes).accept(node, ClassReader.SKIP_FRAMES);
                return node;
            } catch (IOException error) {
                throw new java.io.UncheckedIOException(error);
            }
        });
    }

    /** Code outside the job may call any method of an object that overrides one of its own. */
    private void addObject(Class<?> type) {
        if (!isJobs(type) || !objects.add(type)) return;
        Set<String> callbacks = new HashSet<>(Set.of("$deserializeLambda$", "readObject"));
        Set<String> opening = new HashSet<>();
        for (Class<?> parent : Reflect.supertypes(type)) {
            if (isJobs(parent)) continue;
            for (Method method : parent.getDeclaredMethods()) {
                if (Modifier.isPrivate(method.getModifiers()) || Modifier.isStatic(method.getModifiers())) continue;
                boolean opens = parent.getName().startsWith("org.apache.flink.") && ran.contains(method.getName());
                (opens ? opening : callbacks).add(method.getName());
            }
        }
        for (Class<?> parent : Reflect.supertypes(type)) {
            if (!isJobs(parent)) continue;
            for (MethodNode method : codeOf(parent).methods) {
                if (opening.contains(method.name)) {
                    if (!isOpen) reach(parent, method);
                } else if (callbacks.contains(method.name)) whenOpen(() -> reach(parent, method));
            }
        }
        for (MethodInsnNode call : List.copyOf(virtualCalls.values())) dispatch(call, type);
    }

    private void dispatch(MethodInsnNode call, Class<?> receiver) {
        if (isJobs(receiver) && loader.find(call.owner).isAssignableFrom(receiver)) resolve(call, receiver);
    }

    /** Reaches the job's method that a call on that class runs, and says whether there is one. */
    private boolean resolve(MethodInsnNode call, Class<?> receiver) {
        boolean isDeclared = false;
        for (Class<?> type : Reflect.supertypes(receiver)) {
            if (!isJobs(type)) continue;
            for (MethodNode method : codeOf(type).methods) {
                if (!method.name.equals(call.name) || !method.desc.equals(call.desc)) continue;
                reach(type, method);
                if (!type.isInterface()) return true;
                isDeclared = true;
            }
        }
        return isDeclared;
    }

    private void reach(Class<?> type, MethodNode method) {
        if (isOpen && forced.contains(type.getName() + "." + method.name)) return;
        if (reached.add(method)) work.add(() -> scan(type, method));
    }

    private void scan(Class<?> type, MethodNode method) {
        int line = -1;
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode) line = ((LineNumberNode) instruction).line;
            var place = new StackTraceElement(type.getName(), method.name, codeOf(type).sourceFile, line);
            if (instruction instanceof MethodInsnNode) follow((MethodInsnNode) instruction, place);
            if (!(instruction instanceof InvokeDynamicInsnNode)) continue;
            for (Object argument : ((InvokeDynamicInsnNode) instruction).bsmArgs) {
                if (!(argument instanceof Handle)) continue;
                Handle target = (Handle) argument;
                int opcode = target.getTag() == Opcodes.H_INVOKESTATIC ? Opcodes.INVOKESTATIC : Opcodes.INVOKEVIRTUAL;
                whenOpen(() -> follow(new MethodInsnNode(opcode, target.getOwner(), target.getName(), target.getDesc()), place));
            }
        }
    }

    private void follow(MethodInsnNode call, StackTraceElement place) {
        Class<?> owner = loader.find(call.owner);
        if (owner == null) return;
        boolean isConstructor = call.name.equals("<init>");
        if (isConstructor) addObject(owner);
        if (!resolve(call, owner) && isOpen && declares(call)) found.add(Problems.at(Problems.of("lazy"), place));
        boolean isVirtual = call.getOpcode() == Opcodes.INVOKEVIRTUAL || call.getOpcode() == Opcodes.INVOKEINTERFACE;
        if (isConstructor || !isVirtual || owner == Object.class) return;
        if (virtualCalls.putIfAbsent(call.owner + "." + call.name + call.desc, call) != null) return;
        // An injector makes its objects by reflection, so any class that was loaded may be the receiver.
        for (Class<?> receiver : List.copyOf(loader.loaded)) dispatch(call, receiver);
    }

    private static boolean declares(MethodInsnNode call) {
        // A function's context only hands out the broadcast states that its operator declared.
        if (call.name.equals("getBroadcastState") && call.owner.contains("BroadcastProcessFunction$")) return false;
        return call.name.equals("getInternalTimerService") || DECLARING_PARAMETER.matcher(call.desc).matches();
    }
}
