package com.example.shop;

public enum Tier {
    BASIC,
    PLUS,
    WHOLESALE
}
