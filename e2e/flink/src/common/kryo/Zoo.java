package kryo;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;

/** Classes for each of the rules by which Kryo lays out an object. */
public final class Zoo {
    private Zoo() {}

    public enum Size { SMALL, MEDIUM, LARGE }

    /** A constant with a body makes the enum not final. */
    public enum Diet {
        MEAT { @Override int meals() { return 1; } },
        HAY;

        int meals() { return 5; }
    }

    public static final class Tag {
        String text;

        Tag(String text) { this.text = text; }
    }

    public record Place(String name, int floor, Integer room, Object note, List<String> doors, Size size) {}

    public static class Animal {
        static int count = 7;
        transient String mood = "calm";
        private String name = "Rex";
        protected int age = -3;
    }

    public static class Dog extends Animal {
        String name = "hides the other";
        Size size = Size.LARGE;
        Diet diet = Diet.MEAT;
        Diet other = Diet.HAY;
    }

    public static class Primitives {
        boolean yes = true;
        byte tiny = -128;
        char letter = '€';
        short small = -2;
        int whole = Integer.MIN_VALUE;
        long wide = Long.MIN_VALUE;
        float rough = 0.1f;
        double fine = 12.5;
        Boolean boxedYes = false;
        Integer boxedWhole = 1000;
        Long boxedWide;
        Double boxedFine = -0.0;
        Number number = 5L;
    }

    public static class Declared {
        Tag tag = new Tag("a");
        Tag again = tag;
        Tag none;
        Animal animal = new Dog();
        Object anything = Size.SMALL;
        BigDecimal price = new BigDecimal("12.50");
        LocalDate day = LocalDate.of(2024, 2, 29);
        Optional<String> maybe = Optional.of("so");
        Optional<Animal> pet = Optional.of(new Animal());
        List<String> names = new ArrayList<>(Arrays.asList("x", null, "yy", "x"));
        List<Tag> tags = new LinkedList<>(List.of(tag, new Tag("b")));
        List<? extends Tag> bounded = new ArrayList<>(List.of(new Tag("c")));
        List<Animal> animals = new ArrayList<>(List.of(new Animal(), new Dog()));
        List<List<Integer>> grid = new ArrayList<>(List.of(new ArrayList<>(List.of(1, 2)), new ArrayList<>()));
        List<String[]> rows = new ArrayList<>(Collections.singletonList(new String[] {"r", null}));
        List<String> fixed = Arrays.asList("p", "q");
        Set<Size> sizes = new LinkedHashSet<>(List.of(Size.LARGE, Size.SMALL));
        EnumSet<Size> some = EnumSet.of(Size.MEDIUM);
        Map<String, List<Long>> byName = new TreeMap<>(Map.of("k", new ArrayList<>(List.of(1L, 2L))));
        Map<Tag, Double> weights = new LinkedHashMap<>(Map.of(tag, 1.5));
        Queue<Integer> queue = new PriorityQueue<>(List.of(3, 1, 2));
        Tag[] tagArray = {tag, null};
        Animal[] animalArray = {new Dog(), null};
        Object[][] table = {{1, "a"}, null};
        int[][] matrix = {{1}, {}};
        Names own = new Names();
    }

    public static class Names extends ArrayList<String> {}

    public static class Box<T> {
        T content;
        List<T> more = new ArrayList<>();

        Box(T content) {
            this.content = content;
            more.add(content);
        }
    }

    public static class Pair<A, B> extends Box<B> {
        A first;

        Pair(A first, B second) {
            super(second);
            this.first = first;
        }
    }

    public static class TextBox extends Box<String> {
        TextBox() { super("text"); }
    }

    public static class Shelf<T> {
        Box<T> box;
        T[] row;

        Shelf(T[] row) {
            this.box = new Box<>(row[0]);
            this.row = row;
        }
    }

    public static class Generic {
        Box<String> a = new Box<>("one");
        Box<Animal> b = new Box<>(new Animal());
        Box<?> c = new Box<>(3);
        Pair<Integer, Long> d = new Pair<>(4, 5L);
        TextBox e = new TextBox();
        Shelf<String> f = new Shelf<>(new String[] {"six"});
        List<Box<String>> g = new ArrayList<>(List.of(new Box<>("seven")));
        Map<String, Box<String>> h = new HashMap<>(Map.of("k", new Box<>("eight")));
    }

    public static class Link {
        String name;
        Link next;

        Link(String name) { this.name = name; }
    }

    public static class Refusal extends Exception {
        Refusal(String message) { super(message, null, false, false); }
    }
}
