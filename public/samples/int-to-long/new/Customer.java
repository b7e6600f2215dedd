package com.example.shop;

import java.time.Instant;

public class Customer {
    public String email;
    public Tier tier;
    public Address address;
    public int orderCount;
    public long lifetimeSpendCents;
    public Instant memberSince;
}
