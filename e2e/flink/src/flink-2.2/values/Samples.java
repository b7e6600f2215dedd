package values;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;

/** Objects that between them use the whole grammar of Java's serialization stream. */
@SuppressWarnings("serial")
final class Samples {
    static class Animal implements Serializable {
        String name = "hidden";
        long born = 9007199254740993L;
    }

    static class Dog extends Animal {
        String name = "Rex";
        char grade = 'é';
        float weight = 0.1f;
        Dog friend;
        Animal rival;
        DayOfWeek walks = DayOfWeek.FRIDAY;
        Class<?> kind = String.class;
    }

    static class SkipsFields implements Serializable {
        long first = 1;
        long second = 2;
        String label = "never written";

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeShort(7);
            out.writeObject("by hand");
        }
    }

    static class VersionFirst implements Serializable {
        int count = 5;
        String label = "after the version";

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeByte(3);
            out.defaultWriteObject();
        }
    }

    /** Its number starts with the byte that marks a block. */
    static class LooksLikeBlock implements Serializable {
        int number = 0x77020000;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
        }
    }

    public static class External implements Externalizable {
        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeByte(1);
            out.writeObject(2);
        }

        @Override
        public void readExternal(ObjectInput in) {}
    }

    static class Handler implements InvocationHandler, Serializable {
        @Override
        public Object invoke(Object proxy, Method method, Object[] args) {
            return null;
        }
    }

    static class Tags extends ArrayList<String> {
        int limit = 3;
    }

    private static Object[] all(Object... items) {
        return items;
    }

    static Map<String, Serializable> byName() {
        var dog = new Dog();
        dog.friend = dog;
        var tags = new Tags();
        tags.add("a");
        var shared = new int[] {1, -2};
        var pair = List.of(1, 2);
        var entry = Map.of("k", 1);
        var noon = LocalDateTime.of(2024, 2, 29, 12, 0);
        var samples = new LinkedHashMap<String, Serializable>();
        samples.put("object", dog);
        samples.put("boxes", all(true, (byte) -1, 'x', (short) -2, 3, 4L, 0.1f, Double.NaN, null));
        samples.put("arrays", all(shared, shared, new byte[] {1, 2}, new double[][] {{0.5}}, new char[] {'a'}));
        samples.put("numbers", all(new BigInteger("-18446744073709551616"), new BigDecimal("12.50"), new UUID(1, -1)));
        samples.put("times", all(new Date(1500), java.sql.Timestamp.from(Instant.ofEpochSecond(-1, 123456789)),
                Instant.ofEpochSecond(1, 5), noon.toLocalDate(), LocalTime.MIDNIGHT, LocalTime.of(1, 2), LocalTime.of(1, 2, 3),
                noon.withNano(1000), Duration.ofMillis(-3_690_500), Duration.ZERO, Duration.ofSeconds(70),
                noon.atZone(ZoneId.of("Europe/Paris")), noon.atZone(ZoneOffset.UTC), noon.atOffset(ZoneOffset.ofHoursMinutes(-3, -30))));
        samples.put("collections", all(new ArrayList<>(pair), new LinkedList<>(pair), new ArrayDeque<>(pair), new Vector<>(pair),
                new LinkedHashSet<>(pair), new TreeSet<>(pair), new PriorityQueue<>(pair), pair, Arrays.asList(1, 2),
                Collections.unmodifiableList(new ArrayList<>(pair)), Collections.synchronizedSet(new HashSet<>(pair)),
                new CopyOnWriteArrayList<>(pair), new CopyOnWriteArraySet<>(pair), new ConcurrentLinkedQueue<>(pair),
                new LinkedBlockingQueue<>(pair)));
        samples.put("maps", all(new HashMap<>(entry), new LinkedHashMap<>(entry), new TreeMap<>(entry), new Hashtable<>(entry),
                new IdentityHashMap<>(entry), new ConcurrentHashMap<>(entry), new ConcurrentSkipListMap<>(entry), entry,
                Collections.singletonMap("k", 1), Collections.unmodifiableMap(new HashMap<>(entry))));
        samples.put("small collections", all(Collections.emptyList(), Collections.singleton(1), EnumSet.of(DayOfWeek.MONDAY),
                new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)), tags));
        samples.put("own methods", all(new SkipsFields(), new LooksLikeBlock(), new VersionFirst(), new SkipsFields(), new External()));
        samples.put("skipped fields alone", new SkipsFields());
        samples.put("proxy", (Serializable) Proxy.newProxyInstance(Samples.class.getClassLoader(), new Class<?>[] {Runnable.class}, new Handler()));
        return samples;
    }
}
