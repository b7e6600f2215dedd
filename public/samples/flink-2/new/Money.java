package com.example.music;

/** Final fields and no empty constructor: not a POJO, so Flink stores it with Kryo. */
public class Money {
    private final long cents;
    private final String currency;

    public Money(long cents, String currency) {
        this.cents = cents;
        this.currency = currency;
    }
}
